"""Runs inside a service's namespaces, since most have no shell. Prints what it finds as JSON."""

import json
import socket
import sys
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

CONNECT_SECONDS = 3


def connect(*targets: str) -> list[str]:
    """Those of the ADDRESS:PORT targets that accept a connection."""

    def accepts(target: str) -> bool:
        address, port = target.split(":")
        with socket.socket() as connection:
            connection.settimeout(CONNECT_SECONDS)
            return connection.connect_ex((address, int(port))) == 0

    with ThreadPoolExecutor(len(targets)) as pool:
        return [target for target, accepted in zip(targets, pool.map(accepts, targets)) if accepted]


def tunnel(proxy: str, *targets: str) -> dict[str, int]:
    """The proxy's status for each HOST:PORT."""

    def status(target: str) -> int:
        with socket.create_connection((proxy, 3128), timeout=30) as connection:
            connection.sendall(f"CONNECT {target} HTTP/1.1\r\nHost: {target}\r\n\r\n".encode())
            return int(connection.makefile().readline().split()[1])

    return {target: status(target) for target in targets}


def listen(port: str) -> None:
    with socket.create_server(("", int(port))) as server:
        while True:
            server.accept()[0].close()


def processes() -> list[dict[str, str]]:
    """The status and command line of each process, first the container's own."""
    found = []
    for folder in sorted(Path("/proc").glob("[0-9]*"), key=lambda folder: int(folder.name)):
        try:
            lines = (folder / "status").read_text().splitlines()
            command = (folder / "cmdline").read_text().replace("\0", " ").strip()
        except OSError:
            continue
        fields = (line.partition(":") for line in lines)
        found.append({name: value.strip() for name, _, value in fields} | {"command": command})
    return found


def cpu_milliseconds(seconds: str) -> float:
    """What the threads of the container's first process use in that time."""

    def used() -> dict[Path, int]:
        return {file: int(file.read_text().split()[0]) for file in Path("/proc/1/task").glob("*/schedstat")}

    before = used()
    time.sleep(int(seconds))
    return sum(total - before.get(thread, 0) for thread, total in used().items()) / 1e6


if __name__ == "__main__":
    commands: list[Callable[..., object]] = [connect, tunnel, listen, processes, cpu_milliseconds]
    command = next(command for command in commands if command.__name__ == sys.argv[1])
    print(json.dumps(command(*sys.argv[2:])))

#!/usr/bin/env python3
"""Times push and pull of many skills, through Debian's docker-registry on loopback.

docs/results.md explains the figures.
"""

import argparse
import json
import socket
import statistics
import subprocess
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from hook import write_skill

RUNS = 5


@contextmanager
def registry(folder: Path) -> Iterator[str]:
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    storage = {"filesystem": {"rootdirectory": str(folder / "registry")}}
    config = folder / "registry.json"
    config.write_text(json.dumps({"version": 0.1, "storage": storage, "http": {"addr": f"127.0.0.1:{port}"}}))
    command = ["docker-registry", "serve", str(config)]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as server:
        try:
            while server.poll() is None:
                with socket.socket() as probe:
                    if probe.connect_ex(("127.0.0.1", port)) == 0:
                        break
                time.sleep(0.05)
            yield f"oci://127.0.0.1:{port}/skills"
        finally:
            server.kill()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("binary", type=Path)
    parser.add_argument("--skills", type=int, default=1000)
    arguments = parser.parse_args()

    with tempfile.TemporaryDirectory() as name, registry(scratch := Path(name)) as reference:
        times: dict[str, list[float]] = {}

        def run(*command: str | Path, what: str = "") -> None:
            start = time.perf_counter()
            whole = [arguments.binary.resolve(), *command]
            subprocess.run(whole, env={"HOME": name}, cwd=scratch, stdout=subprocess.DEVNULL, check=True)
            if what:
                times.setdefault(what, []).append(time.perf_counter() - start)

        def pull(host: int, what: str) -> None:
            run("pull", reference, "--key", "vault/state/public.pem", "--out", f"host-{host}", what=what)

        for number in range(arguments.skills):
            write_skill(scratch / f"skills/tasks-{number}")
        run("certify", "skills", "--vault", "vault")
        run("push", reference, "--vault", "vault", what="first push")
        for host in range(RUNS):
            pull(host, "first pull")
        for number in range(RUNS):
            with (scratch / "skills/tasks-0/SKILL.md").open("a") as manifest:
                manifest.write(f"Then list {number + 2} more.\n")
            run("certify", "skills/tasks-0", "--vault", "vault")
            run("push", reference, "--vault", "vault", what="push, one changed")
            pull(0, "pull, one changed")
            pull(0, "pull, none changed")
        for what, seconds in times.items():
            print(f"{what:20} {statistics.median(seconds):6.2f} s, the median of {len(seconds)}")


if __name__ == "__main__":
    main()

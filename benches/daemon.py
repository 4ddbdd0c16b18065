#!/usr/bin/env python3
"""Measures the daemon at the structural level: latency, a burst, and both in a growing vault.

Drops are real skills from CORPUS, each given a name of its own. The vault is filled to each size
with small made-up skills, through the daemon. Put --scratch on the disk that is to be measured.
"""

import argparse
import json
import os
import queue
import random
import re
import shutil
import statistics
import subprocess
import tempfile
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

VERDICTS = {"certified", "held", "blocked"}
NAME = re.compile(rb"^name:.*$", re.MULTILINE)
HANG_TIMEOUT_SECONDS = 120
# Long enough for the daemon to remove the last drop and check what it published.
PAUSE_SECONDS = 0.3
FILLER = "---\nname: {name}\ndescription: Sorts a list of tasks by date.\n---\n\nSort them.\n"


@dataclass(frozen=True)
class Verdict:
    word: str
    time: float


class Daemon:
    def __init__(self, binary: Path, vault: Path) -> None:
        self.inbound = vault / "inbound"
        self.verdicts: queue.Queue[Verdict] = queue.Queue()
        self.watching = threading.Event()
        self.process = subprocess.Popen(
            [binary, "watch", "--vault", vault],
            env={"HOME": str(vault.parent), "VAULT_SKILLS_LOG_FORMAT": "json"},
            stderr=subprocess.PIPE,
        )
        threading.Thread(target=self.follow_log, daemon=True).start()

    def follow_log(self) -> None:
        """A verdict is logged once it is on disk, with its ledger entry."""
        for line in self.process.stderr or ():
            record = json.loads(line)
            if record["message"] in VERDICTS:
                self.verdicts.put(Verdict(record["message"], time.monotonic()))
            elif record["message"] == "watching":
                self.watching.set()
            elif record["level"] == "ERROR":
                print(f"the daemon says: {record['message']}")

    def take(self, drops: list[Path]) -> tuple[float, list[Verdict]]:
        """Renames the drops in. Gives the seconds until the last verdict, and the verdicts."""
        start = time.monotonic()
        for drop in drops:
            drop.rename(self.inbound / drop.name)
        verdicts = [self.verdicts.get(timeout=HANG_TIMEOUT_SECONDS) for _ in drops]
        return verdicts[-1].time - start, verdicts

    def cpu_seconds(self) -> float:
        return cpu_seconds(self.process.pid)

    def rss_megabytes(self) -> float:
        pages = int(Path(f"/proc/{self.process.pid}/statm").read_text().split()[1])
        return pages * os.sysconf("SC_PAGE_SIZE") / 1e6


def cpu_seconds(pid: int) -> float:
    """Of a process, the children that it has waited for, and those that still run."""
    try:
        fields = Path(f"/proc/{pid}/stat").read_text().rpartition(") ")[2].split()
    except OSError:
        return 0
    own = sum(map(int, fields[11:15])) / os.sysconf("SC_CLK_TCK")
    return own + sum(map(cpu_seconds, children(pid)))


def children(pid: int) -> Iterator[int]:
    for stat in Path("/proc").glob("[0-9]*/stat"):
        try:
            if int(stat.read_text().rpartition(") ")[2].split()[1]) == pid:
                yield int(stat.parent.name)
        except OSError:
            continue


@contextmanager
def running(binary: Path, vault: Path) -> Iterator[Daemon]:
    daemon = Daemon(binary, vault)
    try:
        if not daemon.watching.wait(HANG_TIMEOUT_SECONDS):
            raise SystemExit("the daemon did not start")
        yield daemon
    finally:
        daemon.process.terminate()
        daemon.process.wait()


class Supply:
    """Prepares drops beside the vault, and syncs them so that their writing is not measured."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.count = 0

    def next_drop(self) -> Path:
        self.count += 1
        return self.folder / f"bench-{self.count}"

    def copies(self, skills: list[Path]) -> list[Path]:
        drops = [shutil.copytree(skill, self.next_drop(), symlinks=True) for skill in skills]
        for drop in drops:
            manifest = drop / "SKILL.md"
            renamed = NAME.sub(f"name: {drop.name}".encode(), manifest.read_bytes(), count=1)
            manifest.unlink()
            manifest.write_bytes(renamed)
        os.sync()
        return drops

    def fillers(self, count: int) -> list[Path]:
        drops = [self.next_drop() for _ in range(count)]
        for drop in drops:
            drop.mkdir()
            (drop / "SKILL.md").write_text(FILLER.format(name=drop.name))
        os.sync()
        return drops


def real_skills(corpus: Path) -> list[Path]:
    """In a seeded order. One with another nested in it is left out: its copies would clash."""
    folders = {path.parent for path in corpus.rglob("SKILL.md") if path.is_file()}
    outer = {parent for folder in folders for parent in folder.parents}
    skills = sorted(it for it in folders - outer if folders.isdisjoint(it.parents))
    random.Random(0).shuffle(skills)
    return skills


def measure(daemon: Daemon, supply: Supply, singles: list[Path], burst: list[Path]) -> str:
    latencies = []
    for drop in supply.copies(singles):
        time.sleep(PAUSE_SECONDS)
        seconds, [verdict] = daemon.take([drop])
        if verdict.word == "certified":
            latencies.append(seconds * 1000)
    drops = supply.copies(burst)
    cpu = daemon.cpu_seconds()
    seconds, verdicts = daemon.take(drops)
    time.sleep(PAUSE_SECONDS)
    cpu = daemon.cpu_seconds() - cpu
    certified = sum(verdict.word == "certified" for verdict in verdicts)
    return (
        f"{statistics.median(latencies):9.0f} {statistics.quantiles(latencies, n=20)[-1]:7.0f}"
        f" {len(drops) / seconds:8.1f} {certified / len(drops):9.0%}"
        f" {cpu * 1000 / len(drops):11.1f} {daemon.rss_megabytes():7.1f}"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("binary", type=Path)
    parser.add_argument("corpus", type=Path, help="a folder with skills below it")
    parser.add_argument("--sizes", type=int, nargs="+", default=[0, 1000, 10000])
    parser.add_argument("--singles", type=int, default=100, help="drops timed one at a time")
    parser.add_argument("--burst", type=int, default=500, help="drops renamed in at once")
    parser.add_argument("--scratch", type=Path, help="where the vault is made")
    options = parser.parse_args()
    skills = real_skills(options.corpus)
    if len(skills) < 2:
        raise SystemExit(f"there are too few skills below {options.corpus}")
    singles, burst = (
        [skills[index % len(skills)] for index in range(count)]
        for count in (options.singles, options.burst)
    )

    print("in vault  median ms  p95 ms  drops/s certified CPU ms/drop  RSS MB")
    with tempfile.TemporaryDirectory(dir=options.scratch) as scratch:
        vault, supply = Path(scratch, "vault"), Supply(Path(scratch))

        def in_vault() -> int:
            return sum(not name.startswith(".") for name in os.listdir(vault / "certified"))

        with running(options.binary.resolve(), vault) as daemon:
            for size in sorted(options.sizes):
                if size > in_vault():
                    daemon.take(supply.fillers(size - in_vault()))
                print(f"{in_vault():8} ", measure(daemon, supply, singles, burst), flush=True)


if __name__ == "__main__":
    main()

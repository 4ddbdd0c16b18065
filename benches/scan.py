#!/usr/bin/env python3
"""Measures `scan`: on a corpus, beside other scanners, from a cold start, and on a whole registry.

CORPUS is a folder with skills below it. Every scanner runs with no network and no helper program.
CPU time is that of a whole process tree, and memory is the tree's proportional set size.
"""

import argparse
import itertools
import json
import os
import re
import shutil
import statistics
import subprocess
import tempfile
import threading
import time
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

SMALL_SKILL = Path(__file__).resolve().parent.parent / "examples" / "release-notes"
OFFLINE = [shutil.which("unshare") or "unshare", "--map-root-user", "--net"]
ROUNDS = 3
COLD_STARTS = 200


@dataclass(frozen=True)
class Run:
    wall: float
    cpu: float
    peak_bytes: int


def memory_of(process: int) -> int:
    try:
        sizes = re.findall(r"\nPss: +(\d+)", Path(f"/proc/{process}/smaps_rollup").read_text())
        lists = [file.read_text() for file in Path(f"/proc/{process}/task").glob("*/children")]
    except OSError:
        return 0
    children = " ".join(lists).split()
    return sum(int(size) * 1024 for size in sizes) + sum(memory_of(int(it)) for it in children)


class Bench:
    def __init__(self, binary: Path, scratch: Path) -> None:
        self.binary, self.scratch, self.output = binary, scratch, scratch / "output"

    def run(self, command: Sequence[str | Path], watch_memory: bool = False) -> Run:
        sizes, ended = [0], threading.Event()

        def watch() -> None:
            while not ended.wait(0.2):
                sizes.append(memory_of(process.pid))

        with self.output.open("wb") as output:
            start = time.monotonic()
            process = subprocess.Popen(
                command,
                env={"HOME": str(self.scratch), "PATH": ""},
                cwd=self.scratch,
                stdout=output,
                stderr=subprocess.DEVNULL,
            )
            if watch_memory:
                threading.Thread(target=watch, daemon=True).start()
            _, status, usage = os.wait4(process.pid, 0)
            wall = time.monotonic() - start
        ended.set()
        process.returncode = os.waitstatus_to_exitcode(status)
        if process.returncode not in (0, 1):
            raise SystemExit(f"exit {process.returncode}: {' '.join(map(str, command))}")
        return Run(wall, usage.ru_utime + usage.ru_stime, max(sizes))

    def median(self, command: Sequence[str | Path], rounds: int = ROUNDS) -> Run:
        return sorted((self.run(command) for _ in range(rounds)), key=lambda it: it.cpu)[rounds // 2]

    def ours(self, folder: Path) -> list[str | Path]:
        return [*OFFLINE, self.binary, "scan", "--json", folder]

    def folder_of(self, skills: Iterable[Path], linked: bool = False) -> Path:
        folder = Path(tempfile.mkdtemp(dir=self.scratch))
        for number, skill in enumerate(skills):
            if linked:
                (folder / str(number)).symlink_to(skill)
            else:
                shutil.copytree(skill, folder / str(number), symlinks=True)
        return folder

    def count_reports(self) -> int:
        with self.output.open("rb") as lines:
            return sum(1 for _ in lines) - 2

    def corpus(self, corpus: Path) -> None:
        run = self.median(self.ours(corpus))
        show("vault-skills, the corpus", run, self.count_reports())

    def beside_oxidized(self, program: Path, skills: list[Path]) -> None:
        def survives(skill: Path) -> bool:
            command: list[str | Path] = [*OFFLINE, program, "scan", skill]
            ended = subprocess.run(command, env={"PATH": ""}, capture_output=True, check=False)
            return ended.returncode in (0, 1)

        with ThreadPoolExecutor(os.cpu_count()) as pool:
            readable = list(itertools.compress(skills, pool.map(survives, skills)))
        folder = self.folder_of(readable)
        theirs = self.median([*OFFLINE, program, "scan-all", "--format", "json", folder])
        show("oxidized-agentic-audit", theirs, len(readable))
        show("vault-skills, the same skills", self.median(self.ours(folder)), len(readable))

    def beside_cisco(self, program: Path, skills: list[Path]) -> None:
        def scan(folder: Path) -> list[str | Path]:
            return [*OFFLINE, program, "scan-all", "--format", "json", folder]

        start_up = self.median(scan(self.folder_of([SMALL_SKILL])))
        theirs = self.run(scan(self.folder_of(skills)))
        text = self.output.read_text()
        results = json.JSONDecoder().raw_decode(text, text.index("{\n"))[0]["results"]
        names = {Path(result["skill_path"]).name for result in results}
        done = [skill for number, skill in enumerate(skills) if str(number) in names]
        theirs = Run(theirs.wall - start_up.wall, theirs.cpu - start_up.cpu, 0)
        ours = self.median(self.ours(self.folder_of(done)))
        show(f"skill-scanner, less {start_up.cpu:.1f} s to start", theirs, len(done))
        show("vault-skills, the same skills", ours, len(done))
        print(f"  {theirs.cpu / ours.cpu:.0f} times less CPU; it could not read {len(skills) - len(done)}")

    def cold_start(self) -> None:
        runs = [self.run([self.binary, "scan", SMALL_SKILL]) for _ in range(COLD_STARTS)]
        walls = [1000 * run.wall for run in runs]
        median, high = statistics.median(walls), statistics.quantiles(walls, n=20)[-1]
        print(f"one small skill, cold: median {median:.1f} ms, p95 {high:.1f} ms")

    def growth(self, skills: list[Path]) -> None:
        """A skill of median size, with its files copied into so many folders of one skill."""
        usual = sorted(skills, key=lambda it: sum(f.lstat().st_size for f in it.rglob("*")))
        for copies in (1, 10, 100):
            skill = Path(tempfile.mkdtemp(dir=self.scratch)) / "grown"
            shutil.copytree(usual[len(usual) // 2], skill, symlinks=True)
            for copy in range(1, copies):
                shutil.copytree(usual[len(usual) // 2], skill / f"part{copy}", symlinks=True)
            run = self.median([self.binary, "scan", skill], rounds=9)
            print(f"the median skill, {copies} times its size: {1000 * run.cpu:.0f} CPU ms")

    def registry(self, skills: list[Path], count: int) -> None:
        folder = self.folder_of(itertools.islice(itertools.cycle(skills), count), linked=True)
        run = self.run(self.ours(folder), watch_memory=True)
        show("vault-skills, the corpus repeated", run, self.count_reports())
        print(f"  at most {run.peak_bytes / 1e6:.0f} MB")


def skills_below(folder: Path) -> Iterator[Path]:
    children = sorted(folder.iterdir())
    if any(child.name.lower() == "skill.md" for child in children):
        yield folder
    else:
        for child in filter(Path.is_dir, children):
            yield from skills_below(child)


def show(what: str, run: Run, skills: int) -> None:
    each = 1000 * run.cpu / skills
    print(f"{what}: {skills} skills, {run.wall:.1f} s, {each:.1f} CPU ms a skill", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("binary", type=Path)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--oxidized", type=Path, help="the oxidized-agentic-audit program")
    parser.add_argument("--cisco", type=Path, help="the skill-scanner program")
    parser.add_argument("--cisco-every", type=int, default=4, help="give it each Nth skill")
    parser.add_argument("--registry", type=int, default=50_000, help="skills in the long run")
    args = parser.parse_args()
    skills = list(skills_below(args.corpus.resolve()))
    with tempfile.TemporaryDirectory() as scratch:
        bench = Bench(args.binary.resolve(), Path(scratch))
        bench.corpus(args.corpus.resolve())
        bench.cold_start()
        bench.growth(skills)
        if args.oxidized:
            bench.beside_oxidized(args.oxidized.resolve(), skills)
        if args.cisco:
            bench.beside_cisco(args.cisco.absolute(), skills[:: args.cisco_every])
        if args.registry:
            bench.registry(skills, args.registry)


if __name__ == "__main__":
    main()

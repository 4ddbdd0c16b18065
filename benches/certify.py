#!/usr/bin/env python3
"""Measures the CPU time of `certify`: of many skills in one run, and of the costliest by themselves.

CORPUS is a folder with skills below it. With --baseline, another build runs in turn on the same input.
"""

import argparse
import os
import statistics
import subprocess
import tempfile
from collections.abc import Sequence
from pathlib import Path

from scan import skills_below

ROUNDS = 3
SHOWN = 5


def cpu_seconds(binary: Path, skills: Sequence[Path]) -> float:
    """Of the whole process tree, into a new vault."""
    with tempfile.TemporaryDirectory() as scratch:
        command: list[str | Path] = [binary, "certify", "--json", "--vault", "vault", *skills]
        quiet = subprocess.DEVNULL
        process = subprocess.Popen(command, env={"HOME": scratch}, cwd=scratch, stdout=quiet, stderr=quiet)
        _, status, usage = os.wait4(process.pid, 0)
        process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode not in (0, 1):
        raise SystemExit(f"exit {process.returncode}: {binary} certify {skills[0]} ...")
    return usage.ru_utime + usage.ru_stime


def show(what: str, binaries: Sequence[Path], skills: Sequence[Path], rounds: int) -> None:
    runs = [[cpu_seconds(binary, skills) for binary in binaries] for _ in range(rounds)]
    ours, *baseline = (statistics.median(times) for times in zip(*runs, strict=True))
    compared = "".join(f", {ours / it:.0%} of the baseline's {it:.2f}" for it in baseline)
    print(f"{what}: {ours:.2f} CPU seconds{compared}", flush=True)


def size(skill: Path) -> int:
    return sum(file.lstat().st_size for file in skill.rglob("*"))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("binary", type=Path)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--baseline", type=Path, help="another build, to compare with")
    parser.add_argument("--skills", type=int, default=300, help="spread evenly over the corpus")
    parser.add_argument("--largest", type=int, default=100, help="so many are also timed one by one")
    args = parser.parse_args()
    binaries = [it.resolve() for it in (args.binary, args.baseline) if it]
    skills = list(skills_below(args.corpus.resolve()))
    count = min(args.skills, len(skills))
    sample = [skills[number * len(skills) // count] for number in range(count)]
    show(f"{count} skills in one run", binaries, sample, ROUNDS)
    largest = sorted(skills, key=size, reverse=True)[: args.largest]
    for skill in sorted(largest, key=lambda it: -cpu_seconds(binaries[0], [it]))[:SHOWN]:
        show(skill.name, binaries, [skill], rounds=1)


if __name__ == "__main__":
    main()

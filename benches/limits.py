#!/usr/bin/env python3
"""Sends inputs at each default limit, and pathological inputs at two sizes, through `certify`.

Exits 1 if an outcome is wrong or a target is missed. docs/results.md explains the figures.
"""

import argparse
import base64
import io
import json
import os
import re
import subprocess
import sys
import tempfile
import time
import wave
import zipfile
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

from limit_shapes import MANIFEST, Files, Link, Shape, shapes

MIB = 1 << 20
REFUSAL_SECONDS = 2
CONTAINER_BYTES = 512_000_000
# Four times the input costs a linear stage 4 times as much, and a quadratic one 16.
WORST_RATIO = 8
# Below this, a difference in CPU time is mostly noise.
NOISE_SECONDS = 0.05
SAMPLE_SECONDS = 0.01
WAV_HEADER_BYTES = 44
# Passed on, since a slow processor needs more time than a worker is given.
DEADLINE = "VAULT_SKILLS_LIMIT_WORKER_SECONDS"
SENTENCE = b"Sort the open tasks by their date, and then list the three oldest.\n\n"


@dataclass
class Outcome:
    verdicts: set[str]
    findings: list[str]
    wall: float
    cpu: float
    peak_bytes: int

    def __str__(self) -> str:
        verdicts = ",".join(sorted(self.verdicts))
        return f"{verdicts:9} {self.wall:6.2f} {self.cpu:6.2f} {self.peak_bytes / 1e6:5.0f}"


def resident_bytes(pid: int) -> int:
    """Of a process and all below it. A page that they share counts for each."""
    try:
        own = re.search(r"VmRSS:\s*(\d+)", Path(f"/proc/{pid}/status").read_text())
        lists = [it.read_text() for it in Path(f"/proc/{pid}/task").glob("*/children")]
    except OSError:
        return 0
    below = sum(resident_bytes(int(child)) for child in " ".join(lists).split())
    return below + (int(own[1]) * 1024 if own else 0)


def certify(binary: Path, files: Files) -> Outcome:
    with tempfile.TemporaryDirectory() as scratch:
        for name, content in files.items():
            path = Path(scratch, "drop", name)
            path.parent.mkdir(parents=True, exist_ok=True)
            if isinstance(content, Link):
                path.symlink_to(content.target)
            else:
                path.write_bytes(content)
        drop = "drop/drop.zip" if list(files) == ["drop.zip"] else "drop"
        command = [str(binary), "certify", drop, "--vault", "vault", "--json"]
        settings = {"HOME": scratch, DEADLINE: os.environ.get(DEADLINE, "")}
        report, peak = Path(scratch, "report.json"), 0
        with report.open("wb") as output:
            start = time.monotonic()
            child = subprocess.Popen(command, cwd=scratch, env=settings, stdout=output)
            while not (ended := os.wait4(child.pid, os.WNOHANG))[0]:
                peak = max(peak, resident_bytes(child.pid))
                time.sleep(SAMPLE_SECONDS)
            wall = time.monotonic() - start
        child.returncode = os.waitstatus_to_exitcode(ended[1])
        skills = json.loads(report.read_bytes())["skills"]
    findings = [f"{it['rule']} {it.get('detail', '')}" for s in skills for it in s["findings"]]
    cpu = ended[2].ru_utime + ended[2].ru_stime
    return Outcome({skill["verdict"] for skill in skills}, findings, wall, cpu, peak)


def filled(size: int, line: bytes = SENTENCE) -> bytes:
    return (line * (size // len(line))).ljust(size, b"\n")


def skill(files: Files, folder: str = "") -> Files:
    manifest = MANIFEST.replace("tasks\n", f"tasks{folder.strip('/')}\n").encode()
    return {folder + name: content for name, content in {"SKILL.md": manifest, **files}.items()}


def silence(size: int) -> bytes:
    sound = io.BytesIO()
    with wave.open(sound, "wb") as writer:
        writer.setparams((1, 1, 8000, 0, "NONE", ""))
        writer.writeframes(bytes(size - WAV_HEADER_BYTES))
    return sound.getvalue()


def skill_of(size: int, folder: str = "") -> Files:
    """Mostly sound, as a real skill of this size is mostly assets."""
    size -= sum(len(it) for it in skill({}, folder).values() if isinstance(it, bytes))
    sounds: Files = {f"{number}.wav": silence(MIB) for number in range(size // MIB)}
    return skill({"rest.txt": filled(size % MIB), **sounds}, folder)


def skill_with(count: int, folder: str = "") -> Files:
    return skill({f"{number}.txt": SENTENCE for number in range(count - 1)}, folder)


def zipped(files: Files) -> bytes:
    archive = io.BytesIO()
    with zipfile.ZipFile(archive, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as writer:
        for name, content in files.items():
            assert isinstance(content, bytes)
            writer.writestr(name, content)
    return archive.getvalue()


def fifths(total: int) -> list[int]:
    return [total // 5] * 4 + [total - total // 5 * 4]


def collection(total: int, member: Callable[[int, str], Files]) -> Files:
    """A zip of five skills, since it holds more than one skill may."""
    members = [member(size, f"{number}/") for number, size in enumerate(fifths(total))]
    return {"drop.zip": zipped({name: it for files in members for name, it in files.items()})}


def wrapped(content: bytes, times: int, wrap: Callable[[bytes], bytes]) -> bytes:
    return wrapped(wrap(content), times - 1, wrap) if times else content


def encoded(size: int) -> Files:
    """Named by letters: numbered files are also read joined, which counts again."""
    parts = zip("abcde", fifths(size))
    return skill({f"{name}.txt": base64.b64encode(filled(part)) for name, part in parts})


def edges() -> Iterator[tuple[str, int, Callable[[int], Files]]]:
    """Each limit with the kind of input, its default, and an input of a given measure."""
    yield "file_bytes", 16 * MIB, lambda n: skill({"a.md": filled(n)})
    yield "skill_bytes", 100 * MIB, skill_of
    yield "skill_files", 5000, skill_with
    yield "drop_bytes", 128 * MIB, lambda n: collection(n, skill_of)
    yield "drop_files", 20_000, lambda n: collection(n, skill_with)

    def archives(depth: int) -> Files:
        inner = zipped({"a.txt": SENTENCE})
        return skill({"a.zip": wrapped(inner, depth - 1, lambda it: zipped({"a.zip": it}))})

    yield "archive_depth", 3, archives
    yield "nesting folders", 200, lambda n: skill({"a/" * n + "a.txt": SENTENCE})
    yield "nesting quotes", 200, lambda n: skill({"a.md": b"> " * n + SENTENCE})
    yield "nesting JSON", 200, lambda n: skill({"a.json": b"[" * n + b"]" * n})
    yield "nesting XML", 200, lambda n: skill({"a.xml": b"<a>" * n + b"b" + b"</a>" * n})
    yield "nesting Python", 200, lambda n: skill({"a.py": b"[" * n + b"]" * n})
    function = b"def oldest(tasks):\n    return sorted(tasks, key=lambda task: task.date)[:3]\n\n"
    yield "script_bytes", MIB, lambda n: skill({"a.py": filled(n, function)})
    yield "decoded_bytes", 32 * MIB, encoded
    # Short, since the line verifier follows a long run through only four encodings.
    short = b"Sort the tasks."
    yield "decode_depth", 8, lambda n: skill({"a.txt": wrapped(short, n, base64.b64encode)})


def run_edges(binary: Path, only: str) -> Iterator[str]:
    print(f"{'limit':16} {'input':>10} verdict     wall    CPU    MB")
    for name, default, make in edges():
        for measure in (default + 1, default):
            label = f"{name} {'over' if measure > default else 'at'}"
            if not re.search(only, label):
                continue
            outcome = certify(binary, make(measure))
            print(f"{name:16} {measure:10} {outcome}", flush=True)
            named = any(f"{name.split()[0]} = {default}" in it for it in outcome.findings)
            if measure == default and outcome.verdicts != {"certified"}:
                yield f"{label}: not certified: {outcome.findings[:2]}"
            if measure > default and not (named and outcome.verdicts == {"held"}):
                yield f"{label}: not held by name: {outcome.findings[:2]}"
            if measure > default and outcome.wall > REFUSAL_SECONDS:
                yield f"{label}: took {outcome.wall:.1f} s"
            if outcome.peak_bytes > CONTAINER_BYTES:
                yield f"{label}: took {outcome.peak_bytes / 1e6:.0f} MB"


def growth(binary: Path, name: str, shape: Shape, size: int) -> float:
    """What 4n bytes cost over what n bytes cost, both less the cost of a tiny input."""
    tiny, small, large = (certify(binary, skill(shape(n))) for n in (256, size, 4 * size))
    ratio = max(large.cpu - tiny.cpu, 0) / max(small.cpu - tiny.cpu, NOISE_SECONDS)
    cuts = [it for it in large.findings if it.startswith(("limit.", "worker."))]
    print(f"{name:34} {size:8} {small.cpu:6.2f} | {large} {ratio:6.1f}", *cuts[:1], flush=True)
    return float("inf") if any(it.startswith("worker.") for it in cuts) else ratio


def run_growth(binary: Path, only: str, size: int) -> Iterator[str]:
    print(f"{'shape':34} {'n':>8} CPU(n) | 4n:         wall    CPU    MB  ratio")
    for name, shape in shapes():
        # A second measurement tells a steep curve from a busy machine.
        ratios = (growth(binary, name, shape, size) for _ in range(2))
        if re.search(only, name) and all(ratio > WORST_RATIO for ratio in ratios):
            yield f"{name}: grows faster than its input, or exhausts its worker"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("binary", type=Path)
    parser.add_argument("part", nargs="?", choices=["edges", "growth"], help="default: both")
    parser.add_argument("--only", default="", metavar="REGEX", help="the rows to run")
    parser.add_argument("--bytes", type=int, default=128 << 10, help="n, the smaller size")
    args = parser.parse_args()
    misses: list[str] = []
    if args.part != "growth":
        misses += run_edges(args.binary.resolve(), args.only)
    if args.part != "edges":
        misses += run_growth(args.binary.resolve(), args.only, args.bytes)
    for miss in misses:
        print("MISSED", miss)
    return 1 if misses else 0


if __name__ == "__main__":
    sys.exit(main())

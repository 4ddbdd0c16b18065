#!/usr/bin/env python3
"""Times Claude Code's hooks after `setup`, with many skills in the vault.

Exits 1 if the hook for a certified skill misses its target. docs/results.md explains the figures.
"""

import argparse
import json
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

TARGET_MS = 25
RUNS = 200
INSTALLED = 50


def write_skill(folder: Path) -> None:
    folder.mkdir(parents=True)
    heading = f"name: {folder.name}\ndescription: Sorts a list of tasks by date."
    body = "Sort the open tasks by their date, and then list the three oldest.\n\n" * 60
    (folder / "SKILL.md").write_text(f"---\n{heading}\n---\n\n{body}")
    (folder / "order.py").write_text("print(sorted(input().split()))\n")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("binary", type=Path)
    parser.add_argument("--skills", type=int, default=5000)
    arguments = parser.parse_args()

    with tempfile.TemporaryDirectory() as scratch:
        home, project = Path(scratch, "home"), Path(scratch, "project")
        write_skill(project / ".claude/skills/own")
        for number in range(arguments.skills):
            folder = ".claude/skills" if number < INSTALLED else "others"
            write_skill(home / folder / f"tasks-{number}")

        def run(*command: str | Path, event: object = None) -> float:
            start = time.perf_counter()
            subprocess.run(
                [arguments.binary.resolve(), *command],
                input=json.dumps(event).encode(),
                env={"HOME": str(home)},
                cwd=project,
                stdout=subprocess.DEVNULL,
                check=True,
            )
            return (time.perf_counter() - start) * 1000

        def measure(what: str, event: object) -> float:
            times = [run("gate", "claude-code", event=event) for _ in range(RUNS)]
            median, slow = statistics.median(times), statistics.quantiles(times, n=20)[-1]
            print(f"{what:36} median {median:5.1f} ms, 95th percentile {slow:5.1f} ms")
            return median

        def load(name: str) -> object:
            return {"hook_event_name": "PreToolUse", "tool_name": "Skill", "tool_input": {"skill": name}}

        run("certify", *(home / "others").iterdir())
        run("setup", "--yes", "--agent", "claude-code")
        certified = measure("a certified skill", load("tasks-0"))
        measure("a project's skill, which is scanned", load("own"))
        measure(f"a prompt, with {INSTALLED + 1} skills listed", {"hook_event_name": "UserPromptSubmit"})
    return int(certified >= TARGET_MS)


if __name__ == "__main__":
    sys.exit(main())

#!/usr/bin/env python3
"""Group commit subjects, read from standard input, under three headings."""

import sys

HEADINGS: dict[str, str] = {"add": "Added", "fix": "Fixed"}


def main() -> None:
    groups: dict[str, list[str]] = {}
    for subject in filter(None, map(str.strip, sys.stdin)):
        heading = HEADINGS.get(subject.split()[0].lower(), "Changed")
        groups.setdefault(heading, []).append(subject)
    for heading, subjects in sorted(groups.items()):
        print(f"## {heading}", *(f"- {subject}" for subject in subjects), sep="\n")


if __name__ == "__main__":
    main()

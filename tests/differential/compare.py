"""Compares two listings made with -f -o, and exits with 1 if any line differs.

Usage: compare.py WORKLOAD STRACE-LISTING SCTRACE-LISTING

Tasks are paired by their place in the family tree, and each one's lines are compared in order.
Signals may arrive between any two calls, so they form a sequence of their own. known.py has the
differences that are allowed. The others go to stderr.
"""

import difflib
import re
import sys
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from known import DECODING, FIRST_TASK_ONLY, RANDOM, RANDOM_IN, RAW_IN_STRACE, STRING

BIRTH = re.compile(r"(?:clone3?|v?fork)\(.* = (\d+)$")


def read_tasks(path: Path) -> dict[str, list[str]]:
    """The lines of each task, with strace's halves joined. The first task is the command."""
    tasks: dict[str, list[str]] = defaultdict(list)
    begun: dict[str, str] = {}
    for line in path.read_text().splitlines():
        task, text = line.split(maxsplit=1)
        lines = tasks[task]
        if text.endswith(" <unfinished ...>"):
            begun[task] = text.removesuffix(" <unfinished ...>")
        elif resumed := re.match(r"<\.\.\. \w+ resumed>", text):
            lines.append(begun.pop(task) + text[resumed.end() :])
        else:
            lines.append(text)
    return tasks


def places(tasks: dict[str, list[str]]) -> dict[str, str]:
    """Names each task after its creator's place and its order of birth."""
    found = {task: f"orphan {task}" for task in tasks}
    waiting = [(task, "0") for task in list(tasks)[:1]]
    while waiting:
        task, place = waiting.pop()
        found[task] = place
        births = map(BIRTH.match, tasks.get(task, []))
        children = [birth[1] for birth in births if birth]
        waiting += [(child, f"{place}.{order}") for order, child in enumerate(children)]
    return found


def without_changing_files(lines: list[str]) -> Iterator[str]:
    """Masks what is read from the source of random data, and from a process's ids and times."""
    changing: set[str] = set()
    for line in lines:
        if opened := re.match(r'openat\(.*"(?:/dev/urandom|/proc/\w+/stat)".* = (\d+)$', line):
            changing.add(opened[1])
        elif closed := re.match(r"close\((\d+)\)", line):
            changing.discard(closed[1])
        elif (read := re.match(rf"read\((\d+), {STRING}, (\d+)\)", line)) and read[1] in changing:
            line = f"read({read[1]}, CHANGING, {read[2]})"
        yield line


def sequences(workload: str, tasks: dict[str, list[str]], ids: "re.Pattern[str]") -> dict[str, list[str]]:
    texts: dict[str, str] = defaultdict(str)
    place = places(tasks)
    for task, lines in tasks.items():
        if workload in FIRST_TASK_ONLY and place[task] != "0":
            continue
        for line in without_changing_files(lines):
            kind = "signals" if line.startswith(("--- ", "rt_sigreturn(")) else "calls"
            texts[f"{kind} of task {place[task]}"] += line + "\n"
    found: dict[str, list[str]] = defaultdict(list)
    for name, text in texts.items():
        for pattern, mask in RAW_IN_STRACE + RANDOM + RANDOM_IN.get(workload, []):
            text = re.sub(pattern, mask, text, flags=re.MULTILINE)
        found[name] = ids.sub("ID", text).splitlines()
    return found


def apply_known_decoding(workload: str, theirs: dict[str, list[str]]) -> bool:
    """Puts sctrace's form of a line in place of strace's. Fails if strace has no such line."""
    all_shown = True
    for their_line, our_line in (known[1:] for known in DECODING if known[0] == workload):
        if not any(their_line in lines for lines in theirs.values()):
            print(f"a known difference does not show: {their_line}", file=sys.stderr)
            all_shown = False
        for lines in theirs.values():
            lines[:] = [our_line if line == their_line else line for line in lines]
    return all_shown


def count_identical(name: str, theirs: list[str], ours: list[str]) -> int:
    identical = 0
    matcher = difflib.SequenceMatcher(None, theirs, ours, autojunk=False)
    for change, start, end, our_start, our_end in matcher.get_opcodes():
        if change == "equal":
            identical += end - start
            continue
        print(f"{name}, line {start + 1}:", file=sys.stderr)
        for tracer, lines in ("strace ", theirs[start:end]), ("sctrace", ours[our_start:our_end]):
            for line in lines:
                print(f"  {tracer} {line}", file=sys.stderr)
    return identical


def main() -> int:
    workload, *paths = sys.argv[1:]
    listings = [read_tasks(Path(path)) for path in paths]
    if not all(listings):
        sys.exit("a listing is empty")
    # Both runs' ids are masked in both, since one may happen to equal some other number.
    ids = re.compile(rf"\b(?:{'|'.join(task for tasks in listings for task in tasks)})\b")
    theirs, ours = (sequences(workload, tasks, ids) for tasks in listings)
    all_shown = apply_known_decoding(workload, theirs)
    names = sorted(theirs.keys() | ours.keys())
    identical = sum(count_identical(name, theirs[name], ours[name]) for name in names)
    total = sum(max(len(theirs[name]), len(ours[name])) for name in names)
    print(f"{identical} of {total} lines")
    return 0 if all_shown and identical == total else 1


if __name__ == "__main__":
    sys.exit(main())

"""Compares two listings made with -f -o, and prints the percentage of identical lines.

Usage: compare.py STRACE-LISTING SCTRACE-LISTING

Tasks are paired by their place in the family tree, and each one's lines are compared in order.
Signals may arrive between any two calls, so they form a sequence of their own. Only addresses, ids,
times and random data are masked. The lines that differ go to stderr. Exits with 1 below 99%.
"""

import difflib
import math
import re
import sys
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

REQUIRED_PERCENT = 99.0
BIRTH = re.compile(r"(?:clone3?|v?fork)\(.* = (\d+)$")
STRING = r'"(?:\\.|[^"\\])*"(?:\.\.\.)?'

MASKS = [
    (re.compile(pattern), replacement)
    for pattern, replacement in [
        # Addresses, and the padding before the result, which depends on their width.
        (r"\b0x[0-9a-f]{7,}\b", "ADDRESS"),
        (r"\) += ", ") = "),
        # Ids that are not those of traced tasks.
        (r"\b(st_ino|stx_ino|d_ino|d_off)=\d+", r"\1=ID"),
        (r"^(getppid\(\) =) \d+", r"\1 ID"),
        (r"^(getsockname\(.*sin_port=htons)\(\d+\)", r"\1(ID)"),
        # Times.
        (r" /\* (\d{4}-\d\d-\d\dT[^*]*|[\d.]+ s) \*/", " /* TIME */"),
        (r"\b(st_[amc]time(?:_nsec)?|si_[us]time)=\d+(?: /\* TIME \*/)?", r"\1=TIME"),
        (r"\b(stx_.time|ru_.time)=\{[^}]*\}", r"\1=TIME"),
        (r"\{tv_sec=\d{10}, tv_(.)sec=\d+\}", r"{tv_sec=TIME, tv_\1sec=TIME}"),
        (r"^(epoll_wait\(.*, )\d+\)", r"\1TIME)"),
        (r"\b\d\d \w{3} \d{4} \d\d:[\d:.]*", "TIME"),
        (r'"DIRC(?:\\.|[^"\\])*"', "INDEX_OF_TIMES"),
        # The result is that of whichever call the signal came after.
        (r"^(rt_sigreturn\(.*\) =) .*", r"\1 EARLIER"),
        # Random data, and what depends on the state of the whole machine.
        (rf"^getrandom\({STRING}", "getrandom(RANDOM"),
        (r"(tmp_obj_|\.git/t)[A-Za-z0-9]{6}\b", r"\1RANDOM"),
        (r"\b(f_bfree|f_bavail|f_ffree|uptime|freeram|sharedram|bufferram|procs)=\d+", r"\1=STATE"),
        (r"\bloads=\[[^]]*\]", "loads=STATE"),
    ]
]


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


def sequences(tasks: dict[str, list[str]], ids: "re.Pattern[str]") -> dict[str, list[str]]:
    found: dict[str, list[str]] = defaultdict(list)
    place = places(tasks)
    for task, lines in tasks.items():
        for line in without_changing_files(lines):
            kind = "signals" if line.startswith(("--- ", "rt_sigreturn(")) else "calls"
            for pattern, replacement in MASKS:
                line = pattern.sub(replacement, line)
            found[f"{kind} of task {place[task]}"].append(ids.sub("ID", line))
    return found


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
    listings = [read_tasks(Path(name)) for name in sys.argv[1:3]]
    # Both runs' ids are masked in both, since one may happen to equal some other number.
    ids = re.compile(rf"\b(?:{'|'.join(task for tasks in listings for task in tasks)})\b")
    theirs, ours = (sequences(tasks, ids) for tasks in listings)
    names = sorted(theirs.keys() | ours.keys())
    identical = sum(count_identical(name, theirs[name], ours[name]) for name in names)
    total = sum(max(len(theirs[name]), len(ours[name])) for name in names)
    percent = math.floor(10000 * identical / max(total, 1)) / 100
    print(f"{percent:.2f}% ({identical} of {total} lines)")
    return 0 if percent >= REQUIRED_PERCENT else 1


if __name__ == "__main__":
    sys.exit(main())

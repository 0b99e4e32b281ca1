"""run.py TOP KIND: runs the manual's examples of one kind, each in a new folder below this one.
run.py TOP: lists all their commands.

It plays the user: it types Ctrl-C at an attached sctrace once that has seen some calls, and q at the
live view. No wait here has a deadline, since the test has one.
"""
import contextlib
import os
import pty
import re
import signal
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pages
import stand_ins

# What an example needs. The first that matches is its kind.
KINDS = {
    "root": r"^sudo ",
    "hardware": r"--event (?!page-faults)",
    "perf": r"--event ",
    "terminal": r"--top",
    "attach": r" -p ",
    "functions": r"--funcs|--locks=hold|--leaks=heap",
    "plain": r"",
}
PROGRAMS = Path(os.environ["STAGE"], "built/programs")


class Mismatch(Exception):
    pass


def kind_of(example):
    text = "\n".join(command.text for command in example)
    return next(kind for kind, sign in KINDS.items() if re.search(sign, text, re.MULTILINE))


def wait_until(condition, process):
    while not condition() and process.poll() is None:
        time.sleep(0.01)


def sleeps_of(pid):
    statuses = "".join(path.read_text() for path in Path(f"/proc/{pid}/task").glob("*/status"))
    return sum(map(int, re.findall(r"^voluntary_ctxt_switches:\s(\d+)", statuses, re.MULTILINE)))


def is_deadlocked(pid):
    return "DEADLOCK" in subprocess.getoutput(f"sctrace --stuck -p {pid}")


def has_in_order(line, heading):
    rest = iter(re.findall(r"\w+", line))
    return all(word in rest for word in heading)


class Session:
    """One example: its folder, the process that it attaches to, and its background job."""

    def __init__(self, example):
        self.example = example
        self.folder = Path(tempfile.mkdtemp(dir=".")).resolve()
        self.environment = dict(os.environ, HOME=self.folder, TMPDIR=self.folder, TERM="vt100",
                                PATH=f"{self.folder}:{os.environ['PATH']}", PROGRAMS=PROGRAMS)
        self.target = self.job = None

    def run(self):
        text = re.sub(r" # .*", "", "\n".join(command.text for command in self.example))
        stand_ins.make_files(text, self.folder, self.environment)
        if stand_ins.PROCESS.search(text):
            self.target = subprocess.Popen(stand_ins.process_arguments(text, self.folder, PROGRAMS))
            if "--stuck" in text:
                wait_until(lambda: is_deadlocked(self.target.pid), self.target)
        try:
            for command in self.example:
                self.run_command(command)
            if self.job:
                self.job.send_signal(signal.SIGINT)
                if self.job.wait() != 0:
                    raise Mismatch(f"{self.example[0].place}: the job gave {self.job.returncode}")
        finally:
            if self.target:
                self.target.kill()
                self.target.wait()

    def shell_arguments(self, command):
        text = command.text.removeprefix("sudo ").removesuffix(" &")
        attaches = self.target and stand_ins.PROCESS.search(text)
        if attaches:
            text = "exec " + stand_ins.PROCESS.sub(str(self.target.pid), text)
        if self.job:
            text = text.replace("$!", str(self.job.pid))
        denies = "seccomp is not available" in "".join(command.shown)
        wrapper = [PROGRAMS / "denying", "seccomp"] if denies else []
        return ["env", "--default-signal", *wrapper, "bash", "-e", "-o", "pipefail", "-c", text]

    def run_command(self, command):
        log = self.folder.with_suffix("." + command.place.split(":")[-1])
        with log.open("wb") as output:
            if "--top" in command.text:
                status = self.run_on_terminal(command, output)
            else:
                status = self.run_plainly(command, output, log)
        check(command, status, log.read_text(errors="replace"))

    def run_plainly(self, command, output, log):
        process = subprocess.Popen(self.shell_arguments(command), cwd=self.folder,
                                   env=self.environment, stdin=subprocess.DEVNULL, stdout=output,
                                   stderr=output, start_new_session=True)
        if stand_ins.PROCESS.search(command.text) and "--stuck" not in command.text:
            wait_until(lambda: b"sctrace: attached" in log.read_bytes(), process)
            enough = sleeps_of(self.target.pid) + 30
            wait_until(lambda: sleeps_of(self.target.pid) > enough, process)
            if command.text.endswith(" &"):
                self.job = process
                return process.poll() or 0
            if "--duration" in command.text:
                self.target.kill()  # A signal could find sctrace on its way out.
            else:
                process.send_signal(signal.SIGINT)
        if command.text.startswith("kill -USR1") and process.wait() == 0:
            wait_until(lambda: any(path.stat().st_size for path in self.folder.glob("*.sct")),
                       self.job)
        return process.wait()

    def run_on_terminal(self, command, output):
        keyboard, terminal = pty.openpty()
        process = subprocess.Popen(["setsid", "--ctty", *self.shell_arguments(command)],
                                   cwd=self.folder, env=self.environment, stdin=terminal,
                                   stdout=terminal, stderr=terminal)
        os.close(terminal)
        screen, has_quit = b"", False
        with contextlib.suppress(OSError):  # EIO is a terminal's end of file.
            while drawn := os.read(keyboard, 65536):
                screen += drawn
                if not has_quit and b"Threads" in screen:
                    has_quit = os.write(keyboard, b"q")
        output.write(screen)
        status = process.wait()
        os.close(keyboard)
        return status if has_quit else f"{status}, with no view"


def check(command, status, printed):
    def fail(what):
        raise Mismatch(f"{command.place}: {command.text}\n{what}; it printed:\n{printed[-3000:]}")

    if command.text.startswith("sudo "):
        if status != 0 and not (status == 125 and re.search(r"root|CAP_PERFMON", printed)):
            fail(f"without root it gave {status}, and not for lack of privilege")
        return
    if status != command.status():
        fail(f"the status is {status}, not {command.status()}")
    for heading in command.headings():
        if not any(has_in_order(line, heading) for line in printed.splitlines()):
            fail(f"no line has the words: {' '.join(heading)}")


def passes(example):
    print(f"running {example[0].place}", flush=True)
    try:
        Session(example).run()
    except Mismatch as mismatch:
        print(f"FAILED {mismatch}", flush=True)
        return False
    print(f"passed {example[0].place}", flush=True)
    return True


def main(top, kind=None):
    examples = list(pages.examples(Path(top)))
    if not kind:
        for command in sum(examples, []):
            print(command.place, command.text.replace("\n", " "), command.headings())
        return True
    with ThreadPoolExecutor(3) as pool:
        results = list(pool.map(passes, [one for one in examples if kind_of(one) == kind]))
    return results and all(results)


sys.exit(not main(*sys.argv[1:]))

"""Finds the examples in the manual, and the headings in the output that they show."""
import json
import re
import subprocess
from dataclasses import dataclass, field

RUNS_SCTRACE = re.compile(r"(?:^|[;|]\s*|\n\s*)(?:sudo )?sctrace ")
BARE_COMMAND = re.compile(r"(?:sudo )?sctrace (?!\[options\])")


@dataclass
class Command:
    place: str
    text: str
    shown: list = field(default_factory=list)

    def status(self):
        stated = re.search(r"#.*exits with (\d+)", self.text)
        return int(stated[1]) if stated else 0

    def headings(self):
        """Each is a list of words that one printed line must have, in that order."""
        if not RUNS_SCTRACE.search(self.text):
            return []
        shown = "\n".join(self.shown).strip("\n")
        if shown.startswith("{"):
            return [json_keys(line) for line in shown.replace("\n ", " ").splitlines()]
        paragraphs = re.split(r"^(?:\.\.\.)?\n", shown, flags=re.MULTILINE)
        lines = [line for text in paragraphs for line in heading_lines(text.splitlines())]
        return [found for found in map(words, lines) if found]


def words(line):
    """What stays the same from run to run: no figures, paths, variables or parentheses."""
    line = re.sub(r"\(.*?\)|\S*/\S*/\S*|^\w+_\w+:", " ", line)
    return [word for word in re.findall(r"\w+", line) if re.fullmatch(r"\D+|p\d\d", word)]


def json_keys(line):
    shown = json.loads(line)
    return ["type", shown["type"], *list(shown)[1:]]


def heading_lines(lines):
    """A paragraph's first line, the names of columns below that, and labelled figures."""
    for index, line in enumerate(lines):
        names_columns = index == 1 and "   " in line.strip() and not re.search(r"\b\d", line)
        is_labelled = re.match(r"[A-Z][\w/ ]+: \d", line)
        # Notes depend on the machine and its load.
        if (index == 0 or names_columns or is_labelled) and not line.startswith("Note:"):
            yield line


def markdown_examples(name, text):
    """The commands after prompts in one block make one example. Any other stands alone."""
    session, fenced = [], False
    for number, line in enumerate([*text.splitlines(), "end"], 1):
        place = f"{name}:{number}"
        fenced ^= line.startswith("```")
        is_code = not line.startswith("```") and (fenced or line.startswith("    ") or not line)
        code = line if fenced else line[4:]
        if not is_code or BARE_COMMAND.match(code.lstrip()):
            if any(RUNS_SCTRACE.search(command.text) for command in session):
                yield session
            session = []
            for bare in [code.lstrip()] if is_code else re.findall(r"`([^`]+)`", line):
                if BARE_COMMAND.match(bare):
                    yield [Command(place, bare)]
        elif code.startswith(("$ ", "# sctrace ")):
            session.append(Command(place, ("sudo " if code[0] == "#" else "") + code[2:]))
        elif session and code.startswith("> ") and not session[-1].shown:
            session[-1].text += "\n" + code[2:]
        elif session:
            session[-1].shown.append(code)


def line_examples(name, text, pattern):
    for number, line in enumerate(text.splitlines(), 1):
        for found in re.findall(pattern, line):
            if BARE_COMMAND.match(found):
                yield [Command(f"{name}:{number}", found.replace("\\(dq", '"').replace("\\&", ""))]


def markdown_pages(top):
    return [top / "README.md", *sorted(top.glob("docs/*.md"))]


def examples(top):
    for page in markdown_pages(top):
        yield from markdown_examples(page.relative_to(top), page.read_text())
    man = "man/sctrace.1"
    yield from line_examples(man, (top / man).read_text(), r"^\.Dl (.*)")
    usage = subprocess.check_output(["sctrace", "--help"], text=True)
    yield from line_examples("--help", usage, r"(?<=[ :] )sctrace(?: \S+)+")

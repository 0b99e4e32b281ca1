"""Opens a page in a headless browser:  browser.py [--in PROFILE] PAGE [STEP...]

A step is a JavaScript expression, whose value is printed as a line of JSON, or one of these:
    @click SELECTOR        @hover SELECTOR X Y    @drag SELECTOR X1 X2 Y    @tap SELECTOR X Y
    @type SELECTOR TEXT    @press KEY...          @size WIDTH HEIGHT        @screenshot FILE
    @open PAGE             @scheme dark|light     (only Chromium can change the system's scheme)
Words are split as by a shell, and positions are expressions for shares of the element. It fails if
the page writes to the console, throws, opens a dialog or asks for anything but itself.

Browsers are slow to start, so `browser.py --serve PROFILE` becomes one that later runs can share.
PROFILE is a new folder named chromium or firefox. Without --in, a Chromium is started for this run.
"""

import json
import pathlib
import shlex
import subprocess
import sys
import tempfile

sys.dont_write_bytecode = True

from browsers import Chromium, Firefox, start  # noqa: E402

BROWSERS = {"chromium": Chromium, "firefox": Firefox}


class Visitor:
    """The steps, in terms of what each browser can do."""

    def __init__(self, browser):
        self.browser = browser
        self.size, self.scheme, self.screenshot = browser.size, browser.scheme, browser.screenshot

    def evaluate(self, expression):
        return json.loads(self.browser.evaluate(f"""(async ($, $$) => {{
            await new Promise(done => requestAnimationFrame(() => setTimeout(done)));
            return JSON.stringify(({expression}) ?? null);
        }})(text => document.querySelector(text), text => [...document.querySelectorAll(text)])"""))

    def open(self, page):
        self.browser.open(pathlib.Path(page).resolve().as_uri())

    def locate(self, selector, *shares):
        found = f"$({json.dumps(selector)})"
        box = self.evaluate(f"""{found}.scrollIntoView({{block: "center", inline: "nearest"}}),
            {found}.getBoundingClientRect()""")
        return [(round(box["x"] + x * box["width"]), round(box["y"] + y * box["height"]))
                for x, y in self.evaluate("[" + ",".join(f"[{x}, {y}]" for x, y in shares) + "]")]

    def hover(self, selector, x, y):
        self.browser.hover(*self.locate(selector, (x, y)))

    def drag(self, selector, start, end, y):
        self.browser.drag(*self.locate(selector, (start, y), (end, y)))

    def click(self, selector):
        self.drag(selector, 0.5, 0.5, 0.5)

    def tap(self, selector, x, y):
        self.browser.tap(*self.locate(selector, (x, y)))

    def type(self, selector, text):
        self.evaluate(f"(field => (field.focus(), field.select()))($({json.dumps(selector)}))")
        self.browser.type(text)

    def press(self, *keys):
        for key in keys:
            self.browser.press(key)


def visit(browser, page, *steps):
    try:
        visitor = Visitor(browser)
        visitor.size(1280, 900)
        visitor.open(page)
        for step in steps:
            if step.startswith("@"):
                action, *words = shlex.split(step[1:])
                visitor.evaluate("null")
                getattr(visitor, action)(*words)
            else:
                print(json.dumps(visitor.evaluate(step), ensure_ascii=False, separators=(",", ":")))
        visitor.evaluate("null")
    finally:
        browser.close()


def visit_alone(*arguments):
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        profile = pathlib.Path(folder, "chromium")
        with subprocess.Popen([sys.executable, __file__, "--serve", profile]) as server:
            try:
                visit(Chromium(profile), *arguments)
            finally:
                server.terminate()


if sys.argv[1] in ("--serve", "--in"):
    shared = pathlib.Path(sys.argv[2])
    if sys.argv[1] == "--serve":
        start(BROWSERS[shared.name], shared)
    visit(BROWSERS[shared.name](shared), *sys.argv[3:])
else:
    visit_alone(*sys.argv[1:])

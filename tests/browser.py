"""Opens a page in a headless browser:  browser.py [--firefox PROFILE] PAGE [STEP...]

A step is a JavaScript expression, whose value is printed as a line of JSON, or one of these:
    @click SELECTOR        @hover SELECTOR X Y    @drag SELECTOR X1 X2 Y    @tap SELECTOR X Y
    @type SELECTOR TEXT    @press KEY...          @size WIDTH HEIGHT        @screenshot FILE
    @open PAGE             @scheme dark|light     (only Chromium can change the system's scheme)
Words are split as by a shell, and positions are expressions for shares of the element. It fails if
the page writes to the console, throws, opens a dialog or asks for anything but itself.

Chromium is started each time. Firefox is slow to start, so `browser.py --serve-firefox PROFILE`
becomes one that later runs share, once it has written PROFILE/WebDriverBiDiServer.json.
"""

import json
import pathlib
import shlex
import sys

sys.dont_write_bytecode = True

from browsers import Chromium, Firefox, serve_firefox  # noqa: E402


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


if sys.argv[1] == "--serve-firefox":
    serve_firefox(pathlib.Path(sys.argv[2]))
elif sys.argv[1] == "--firefox":
    visit(Firefox(pathlib.Path(sys.argv[2])), *sys.argv[3:])
else:
    visit(Chromium(), *sys.argv[1:])

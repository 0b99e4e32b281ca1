"""Opens a page in headless Chromium:  browser.py PAGE [STEP...]

A step is a JavaScript expression, whose value is printed as a line of JSON, or one of these:
    @click SELECTOR        @hover SELECTOR X Y    @drag SELECTOR X1 X2 Y
    @type SELECTOR TEXT    @scheme dark|light     @size WIDTH HEIGHT      @screenshot FILE
Selectors have no spaces, and positions are expressions for shares of the element. It fails if the
page writes to the console, throws, opens a dialog or asks for anything but itself.
"""

import base64
import fcntl
import json
import os
import pathlib
import subprocess
import sys
import tempfile

FLAGS = """--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking
    --disable-component-update --disable-sync --disable-dev-shm-usage --remote-debugging-pipe
    --hide-scrollbars --no-proxy-server""".split()
COMPLAINTS = """Runtime.consoleAPICalled Runtime.exceptionThrown Log.entryAdded
    Page.javascriptDialogOpening""".split()


class Browser:
    """Speaks the DevTools protocol over Chromium's descriptors 3 and 4."""

    def __init__(self, profile):
        (their_input, self.output), (self.input, their_output) = os.pipe(), os.pipe()
        theirs = [fcntl.fcntl(fd, fcntl.F_DUPFD_CLOEXEC, 10) for fd in (their_input, their_output)]
        flags = [*FLAGS, "--host-resolver-rules=MAP * ~NOTFOUND", f"--user-data-dir={profile}"]
        if os.geteuid() == 0:
            flags.append("--no-sandbox")
        self.log = tempfile.TemporaryFile("w+")
        self.process = subprocess.Popen(
            ["chromium", *flags, "about:blank"], stdout=self.log, stderr=self.log, close_fds=False,
            preexec_fn=lambda: (os.dup2(theirs[0], 3), os.dup2(theirs[1], 4)))
        for fd in (their_input, their_output, *theirs):
            os.close(fd)
        self.unread, self.calls, self.session, self.url, self.loaded = b"", 0, {}, None, False

    def receive(self):
        while b"\0" not in self.unread:
            more = os.read(self.input, 1 << 20)
            if not more:
                self.log.seek(0)
                sys.exit(f"Chromium ended:\n{self.log.read()}")
            self.unread += more
        text, self.unread = self.unread.split(b"\0", 1)
        message = json.loads(text)
        method = message.get("method")
        self.loaded |= method == "Page.loadEventFired"
        asked = method == "Network.requestWillBeSent" and message["params"]["request"]["url"]
        if method in COMPLAINTS or "error" in message or asked not in (False, self.url, "data:,"):
            sys.exit(f"the page complained: {message}")
        return message

    def call(self, method, **params):
        self.calls += 1
        message = {"id": self.calls, "method": method, "params": params, **self.session}
        os.write(self.output, json.dumps(message).encode() + b"\0")
        while (reply := self.receive()).get("id") != self.calls:
            pass
        return reply["result"]

    def evaluate(self, expression):
        reply = self.call("Runtime.evaluate", expression=expression, returnByValue=True,
                          awaitPromise=True, includeCommandLineAPI=True)
        if "exceptionDetails" in reply:
            sys.exit(f"{expression}: {reply['result'].get('description')}")
        return reply["result"].get("value")

    def await_painting(self):
        self.evaluate("new Promise(done => requestAnimationFrame(() => setTimeout(done)))")

    def open(self, page):
        target = self.call("Target.createTarget", url="about:blank")
        self.session = self.call("Target.attachToTarget", flatten=True, **target)
        for domain in ("Runtime", "Log", "Network", "Page"):
            self.call(f"{domain}.enable")
        self.size(1280, 900)
        self.url, self.loaded = pathlib.Path(page).resolve().as_uri(), False
        self.call("Page.navigate", url=self.url)
        while not (self.loaded and self.evaluate("location.href") == self.url
                   and self.evaluate("document.readyState") == "complete"):
            self.loaded = False
            while not self.loaded:
                self.receive()

    def mouse(self, kind, selector, x, y, **more):
        box = self.evaluate(f"""(found => (found.scrollIntoView({{block: "nearest"}}),
            found.getBoundingClientRect().toJSON()))($({json.dumps(selector)}))""")
        x, y = self.evaluate(f"[{x}, {y}]")
        self.call("Input.dispatchMouseEvent", type=kind, x=box["x"] + x * box["width"],
                  y=box["y"] + y * box["height"], **more)

    def hover(self, selector, x, y):
        self.mouse("mouseMoved", selector, x, y)

    def drag(self, selector, start, end, y):
        self.mouse("mousePressed", selector, start, y, button="left", clickCount=1)
        self.mouse("mouseMoved", selector, end, y, button="left")
        self.mouse("mouseReleased", selector, end, y, button="left", clickCount=1)

    def click(self, selector):
        self.drag(selector, 0.5, 0.5, 0.5)

    def type(self, selector, text):
        self.click(selector)
        self.call("Input.insertText", text=text)

    def scheme(self, value):
        self.call("Emulation.setEmulatedMedia",
                  features=[{"name": "prefers-color-scheme", "value": value}])

    def size(self, width, height):
        self.call("Emulation.setDeviceMetricsOverride", width=int(width), height=int(height),
                  deviceScaleFactor=1, mobile=False)

    def screenshot(self, file):
        pathlib.Path(file).write_bytes(base64.b64decode(self.call("Page.captureScreenshot")["data"]))

    def close(self):
        # Chromium ends when its pipe does.
        os.close(self.output)
        self.process.wait()


def main(page, *steps):
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as profile:
        browser = Browser(profile)
        try:
            browser.open(page)
            for step in steps:
                browser.await_painting()
                if step.startswith("@"):
                    action, *words = step[1:].split()
                    getattr(browser, action)(*words)
                else:
                    value = browser.evaluate(step)
                    print(json.dumps(value, ensure_ascii=False, separators=(",", ":")))
            browser.await_painting()
        finally:
            browser.close()


main(*sys.argv[1:])

"""The protocols of Chromium and Firefox, for browser.py. Neither can look up a host."""

import base64
import contextlib
import fcntl
import json
import os
import pathlib
import re
import socket
import struct
import sys
import time

# Each key's code in Windows, which Chromium takes, and in WebDriver.
KEYS = {"Tab": (9, "\ue004"), "Enter": (13, "\ue006"), "Escape": (27, "\ue00c"),
        "Backspace": (8, "\ue003"), "End": (35, "\ue010"), "Home": (36, "\ue011"),
        "ArrowLeft": (37, "\ue012"), "ArrowUp": (38, "\ue013"), "ArrowRight": (39, "\ue014"),
        "ArrowDown": (40, "\ue015")}

CHROMIUM_FLAGS = """--headless --disable-gpu --disable-quic --no-first-run
    --disable-background-networking --disable-component-update --disable-sync
    --disable-dev-shm-usage --remote-debugging-port=0 --hide-scrollbars --no-proxy-server""".split()

FIREFOX_PREFERENCES = {
    "network.dns.disabled": True, "network.trr.mode": 5, "network.proxy.type": 0,
    "network.captive-portal-service.enabled": False, "network.connectivity-service.enabled": False,
    "services.settings.server": "data:,#remote-settings-dummy/v1", "app.normandy.enabled": False,
    "dom.ipc.processPrelaunch.enabled": False, "browser.newtab.preload": False,
    "browser.newtabpage.enabled": False, "browser.startup.page": 0,
    "widget.gtk.overlay-scrollbars.enabled": True, "ui.useOverlayScrollbars": 1,
}


def start(kind, profile):
    """Becomes the browser. Its log stays locked for as long as it runs."""
    profile.mkdir()
    with open(profile / "starting", "w") as log:
        fcntl.flock(log, fcntl.LOCK_EX)
        (profile / "starting").rename(profile / "log")
        os.dup2(log.fileno(), 1)
        os.dup2(log.fileno(), 2)
    kind.serve(profile)


def await_file(file, pattern):
    """Gives the groups of the pattern, once the browser has written them to that file of its profile."""
    while not (file.exists() and (found := re.search(pattern, file.read_text()))):
        time.sleep(0.05)
        with contextlib.suppress(FileNotFoundError, BlockingIOError), open(file.parent / "log") as log:
            fcntl.flock(log, fcntl.LOCK_SH | fcntl.LOCK_NB)
            sys.exit(f"the browser ended:\n{log.read()}")
    return found.groups()


class Browser:
    """Both protocols are numbered calls and their replies, with events between them, over a
    WebSocket (RFC 6455) on loopback."""

    calls, url, session, loaded = 0, None, {}, False

    def connect(self, port, path):
        self.socket = socket.create_connection(("127.0.0.1", port))
        self.input = self.socket.makefile("rb")
        self.socket.sendall(
            f"GET {path} HTTP/1.1\r\nHost: 127.0.0.1:{port}\r\nUpgrade: websocket\r\n"
            "Connection: Upgrade\r\nSec-WebSocket-Version: 13\r\n"
            f"Sec-WebSocket-Key: {base64.b64encode(os.urandom(16)).decode()}\r\n\r\n".encode())
        while self.input.readline().strip():
            pass

    def take(self, size):
        if len(data := self.input.read(size)) < size:
            sys.exit("the browser ended")
        return data

    def read(self):
        text, final = b"", False
        while not final:
            flags, size = self.take(2)
            if size >= 126:
                size = int.from_bytes(self.take(2 if size == 126 else 8), "big")
            text, final = text + self.take(size), flags & 0x80
        return text

    def write(self, text):
        # One frame of text, masked with all ones.
        size = struct.pack("!B", 0x80 | len(text)) if len(text) < 126 else struct.pack("!BH", 0xfe, len(text))
        self.socket.sendall(b"\x81" + size + b"\xff" * 4 + bytes(byte ^ 0xff for byte in text))

    def receive(self):
        message = json.loads(self.read())
        method = message.get("method")
        self.loaded |= method == "Page.loadEventFired"
        asked = method == self.REQUEST and message["params"]["request"]["url"]
        if method in self.COMPLAINTS or "error" in message or asked not in (False, self.url, "data:,"):
            sys.exit(f"the page complained: {message}")
        return message

    def call(self, method, **params):
        self.calls += 1
        self.write(json.dumps({"id": self.calls, "method": method, "params": params,
                               **self.session}).encode())
        while (reply := self.receive()).get("id") != self.calls:
            pass
        return reply["result"]

    def screenshot(self, file):
        pathlib.Path(file).write_bytes(base64.b64decode(self.capture()["data"]))


class Chromium(Browser):
    """The DevTools protocol."""

    REQUEST = "Network.requestWillBeSent"
    COMPLAINTS = """Runtime.consoleAPICalled Runtime.exceptionThrown Log.entryAdded
        Page.javascriptDialogOpening""".split()

    @staticmethod
    def serve(profile):
        flags = [*CHROMIUM_FLAGS, "--host-resolver-rules=MAP * ~NOTFOUND", f"--user-data-dir={profile}"]
        if os.geteuid() == 0:
            flags.append("--no-sandbox")
        os.execvp("chromium", ["chromium", *flags, "about:blank"])

    def __init__(self, profile):
        self.connect(*await_file(profile / "DevToolsActivePort", r"(\d+)\n(/devtools/browser/[-\w]{36})"))
        self.target = self.call("Target.createTarget", url="about:blank")
        self.session = self.call("Target.attachToTarget", flatten=True, **self.target)
        for domain in ("Runtime", "Log", "Network", "Page"):
            self.call(f"{domain}.enable")

    def evaluate(self, expression):
        reply = self.call("Runtime.evaluate", expression=expression, awaitPromise=True)
        if "exceptionDetails" in reply:
            sys.exit(f"{expression}: {reply['result'].get('description')}")
        return reply["result"]["value"]

    def open(self, url):
        self.url, self.loaded = url, False
        self.call("Page.navigate", url=url)
        while not (self.loaded and self.evaluate("location.href") == url
                   and self.evaluate("document.readyState") == "complete"):
            self.loaded = False
            while not self.loaded:
                self.receive()

    def mouse(self, kind, point, **more):
        self.call("Input.dispatchMouseEvent", type=kind, x=point[0], y=point[1], **more)

    def hover(self, point):
        self.mouse("mouseMoved", point)

    def drag(self, start, end):
        self.mouse("mousePressed", start, button="left", clickCount=1)
        self.mouse("mouseMoved", end, button="left")
        self.mouse("mouseReleased", end, button="left", clickCount=1)

    def tap(self, point):
        self.call("Input.dispatchTouchEvent", type="touchStart",
                  touchPoints=[{"x": point[0], "y": point[1]}])
        self.call("Input.dispatchTouchEvent", type="touchEnd", touchPoints=[])

    def type(self, text):
        self.call("Input.insertText", text=text)

    def press(self, key):
        for kind in ("keyDown", "keyUp"):
            self.call("Input.dispatchKeyEvent", type=kind, key=key, windowsVirtualKeyCode=KEYS[key][0],
                      text="\r" if key == "Enter" else "")

    def scheme(self, value):
        self.call("Emulation.setEmulatedMedia",
                  features=[{"name": "prefers-color-scheme", "value": value}])

    def size(self, width, height):
        self.call("Emulation.setDeviceMetricsOverride", width=int(width), height=int(height),
                  deviceScaleFactor=1, mobile=False)

    def capture(self):
        return self.call("Page.captureScreenshot")

    def close(self):
        self.session = {}
        self.call("Target.closeTarget", **self.target)
        self.socket.close()


class Firefox(Browser):
    """WebDriver BiDi."""

    REQUEST = "network.beforeRequestSent"
    COMPLAINTS = ["log.entryAdded", "browsingContext.userPromptOpened"]

    @staticmethod
    def serve(profile):
        (profile / "user.js").write_text("".join(
            f"user_pref({json.dumps(name)}, {json.dumps(value)});\n"
            for name, value in FIREFOX_PREFERENCES.items()))
        # A release heeds services.settings.server only with that variable.
        os.environ.update(HOME=str(profile.resolve()), MOZ_REMOTE_SETTINGS_DEVTOOLS="1")
        os.execvp("firefox-esr", ["firefox-esr", "--headless", "--no-remote", "--profile", profile,
                                  "--remote-debugging-port=0", "about:blank"])

    def __init__(self, profile):
        self.connect(*await_file(profile / "WebDriverBiDiServer.json", r'"ws_port": *(\d+)\D'), "/session")
        self.call("session.new", capabilities={})
        self.context = self.call("browsingContext.create", type="tab")["context"]
        self.call("session.subscribe", events=[self.REQUEST, *self.COMPLAINTS], contexts=[self.context])

    def evaluate(self, expression):
        reply = self.call("script.evaluate", expression=expression, awaitPromise=True,
                          target={"context": self.context})
        if "exceptionDetails" in reply:
            sys.exit(f"{expression}: {reply['exceptionDetails']['text']}")
        return reply["result"]["value"]

    def open(self, url):
        self.url = url
        self.call("browsingContext.navigate", context=self.context, url=url, wait="complete")

    def perform(self, **source):
        self.call("input.performActions", context=self.context, actions=[source])

    def point(self, kind, *steps):
        """A step is a place to move to, or "Down" or "Up"."""
        self.perform(type="pointer", id=kind, parameters={"pointerType": kind}, actions=[
            {"type": f"pointer{step}", "button": 0} if isinstance(step, str) else
            {"type": "pointerMove", "x": step[0], "y": step[1]} for step in steps])

    def hover(self, point):
        self.point("mouse", point)

    def drag(self, start, end):
        self.point("mouse", start, "Down", end, "Up")
        # Or the next click there would be a double one.
        self.call("input.releaseActions", context=self.context)

    def tap(self, point):
        self.point("touch", point, "Down", "Up")

    def type(self, text):
        self.perform(type="key", id="keys", actions=[
            {"type": kind, "value": letter} for letter in text for kind in ("keyDown", "keyUp")])

    def press(self, key):
        self.type(KEYS[key][1])

    def scheme(self, value):
        sys.exit("Firefox cannot change the system's scheme")

    def size(self, width, height):
        self.call("browsingContext.setViewport", context=self.context,
                  viewport={"width": int(width), "height": int(height)})

    def capture(self):
        return self.call("browsingContext.captureScreenshot", context=self.context)

    def close(self):
        self.call("browsingContext.close", context=self.context)
        self.call("session.end")
        self.socket.close()

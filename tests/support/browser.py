"""Chromium without a window, driven through its DevTools pipe. It opens local files only."""

import base64
import json
import os
import select
import subprocess
from pathlib import Path

PATIENCE = 120
FLAGS = [
    "--headless",
    "--remote-debugging-pipe",
    # Chromium's sandbox cannot start as root, or in most containers.
    "--no-sandbox",
    "--no-first-run",
    "--disable-gpu",
    "--disable-dev-shm-usage",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-extensions",
    "--disable-sync",
    "--no-proxy-server",
    "--host-resolver-rules=MAP * ~NOTFOUND",
]


class Browser:
    """One tab. `events` holds what the page has done since it was opened."""

    def __init__(self, profile: Path) -> None:
        # Chromium reads descriptor 3 and writes descriptor 4.
        script = 'exec chromium "$@" 3<&0 4>&1 </dev/null >/dev/null'
        self.process = subprocess.Popen(
            ["sh", "-c", script, "sh", *FLAGS, f"--user-data-dir={profile}", "about:blank"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            env={"PATH": os.environ["PATH"], "HOME": str(profile)},
            bufsize=0,
        )
        self.unread = b""
        self.calls = 0
        self.events: list[dict] = []
        self.session: dict[str, str] = {}
        target = self.call("Target.createTarget", url="about:blank")
        self.session = self.call("Target.attachToTarget", **target, flatten=True)
        for domain in ("Page", "Runtime", "Log", "Network"):
            self.call(f"{domain}.enable")
        self.call(
            "Emulation.setDeviceMetricsOverride",
            width=1400,
            height=900,
            deviceScaleFactor=1,
            mobile=False,
        )

    def close(self) -> None:
        """Chromium ends when its pipe does."""
        self.process.communicate(timeout=PATIENCE)

    def receive(self) -> dict:
        while b"\0" not in self.unread:
            assert select.select([self.process.stdout], [], [], PATIENCE)[0], "Chromium is silent"
            more = self.process.stdout.read(1 << 20)
            assert more, "Chromium has ended, or is not installed"
            self.unread += more
        text, _, self.unread = self.unread.partition(b"\0")
        message = json.loads(text)
        if "method" in message:
            self.events.append(message)
        return message

    def call(self, method: str, **parameters: object) -> dict:
        self.calls += 1
        request = {"id": self.calls, "method": method, "params": parameters, **self.session}
        self.process.stdin.write(json.dumps(request).encode() + b"\0")
        while (message := self.receive()).get("id") != self.calls:
            pass
        assert "error" not in message, message
        return message["result"]

    def seen(self, method: str) -> list[dict]:
        return [event["params"] for event in self.events if event["method"] == method]

    def open(self, path: Path, scripts: bool = True, scheme: str = "light") -> None:
        self.call("Emulation.setScriptExecutionDisabled", value=not scripts)
        features = [{"name": "prefers-color-scheme", "value": scheme}]
        self.call("Emulation.setEmulatedMedia", features=features)
        self.events.clear()
        self.call("Page.navigate", url=path.as_uri())
        while not self.seen("Page.loadEventFired"):
            self.receive()

    def evaluate(self, expression: str) -> object:
        answer = self.call(
            "Runtime.evaluate", expression=expression, returnByValue=True, awaitPromise=True
        )
        assert "exceptionDetails" not in answer, answer
        return answer["result"].get("value")

    def texts(self, selector: str) -> list[str]:
        """Of the matching elements that can be seen."""
        return self.evaluate(
            f"[...document.querySelectorAll({json.dumps(selector)})]"
            ".filter((each) => each.checkVisibility()).map((each) => each.textContent)"
        )

    def click(self, selector: str) -> None:
        """With the mouse, on the first element that matches."""
        box = self.evaluate(
            f"{{ const target = document.querySelector({json.dumps(selector)});"
            "target.scrollIntoView({block: 'center'}); target.getBoundingClientRect().toJSON() }"
        )
        place = {"x": box["x"] + box["width"] / 2, "y": box["y"] + box["height"] / 2}
        for kind in ("mousePressed", "mouseReleased"):
            self.call("Input.dispatchMouseEvent", type=kind, button="left", clickCount=1, **place)

    def enter(self, selector: str, value: str) -> None:
        """Gives a field or a menu its value."""
        self.evaluate(
            f"{{ const target = document.querySelector({json.dumps(selector)});"
            f"target.value = {json.dumps(value)};"
            "target.dispatchEvent(new Event('input', {bubbles: true})) }"
        )

    def complaints(self) -> list[dict]:
        """Exceptions, breaches of the page's policy and dialogs."""
        methods = ("Runtime.exceptionThrown", "Log.entryAdded", "Page.javascriptDialogOpening")
        return [each for method in methods for each in self.seen(method)]

    def requests(self) -> list[str]:
        return [each["request"]["url"] for each in self.seen("Network.requestWillBeSent")]

    def screenshot(self, path: Path) -> None:
        path.write_bytes(base64.b64decode(self.call("Page.captureScreenshot")["data"]))

"""Debian's headless Chromium on local pages, controlled by the DevTools protocol through a pair of pipes."""

import base64
import io
import json
import os
import select
import subprocess
import time

import numpy as np
from PIL import Image

TIMEOUT = 120  # seconds
FLAGS = [
    "--headless",
    "--remote-debugging-pipe",
    "--no-sandbox",  # Chromium's sandbox does not start for root, as in most containers
    "--use-angle=swiftshader",
    "--enable-unsafe-swiftshader",
    "--disable-gpu-compositing",
    "--disable-accelerated-2d-canvas",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-features=MediaRouter",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
    "--disable-dev-shm-usage",
]
# Resolves once the page has drawn its scene and has nothing left to load.
SETTLED = """new Promise(function look(done) {
    requestAnimationFrame(() => requestAnimationFrame(() => {
        const stage = document.getElementById('stage');
        if (stage && stage.getAttribute('aria-busy') === 'false') done();
        else setTimeout(look, 20, done);
    }));
})"""


class Browser:
    def __init__(self, profile, width=900, height=640):
        # Chromium reads commands from descriptor 3 and answers on 4.
        self.process = subprocess.Popen(
            ["sh", "-c", 'exec chromium "$@" 3<&0 4>&1 </dev/null >/dev/null', "sh"]
            + [f"--user-data-dir={profile}", *FLAGS, "about:blank"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
        )
        self.buffer = b""  # received, and not yet parsed
        self.last_id = 0
        self.session = {}
        self.events = []
        target = self.call("Target.createTarget", url="about:blank")["targetId"]
        self.session = self.call("Target.attachToTarget", targetId=target, flatten=True)
        for domain in "Runtime", "Log":
            self.call(f"{domain}.enable")
        self.call("Emulation.setDeviceMetricsOverride", width=width, height=height, deviceScaleFactor=1, mobile=False)

    def close(self):
        self.session = {}
        self.call("Browser.close")
        self.process.communicate(timeout=TIMEOUT)

    def receive(self):
        while b"\0" not in self.buffer:
            assert select.select([self.process.stdout], [], [], TIMEOUT)[0], "Chromium does not answer"
            more = os.read(self.process.stdout.fileno(), 1 << 20)
            assert more, "Chromium has ended"
            self.buffer += more
        message, self.buffer = self.buffer.split(b"\0", 1)
        return json.loads(message)

    def call(self, method, **params):
        self.last_id += 1
        request = {"id": self.last_id, "method": method, "params": params, **self.session}
        self.process.stdin.write(json.dumps(request).encode() + b"\0")
        self.process.stdin.flush()
        message = self.receive()
        while message.get("id") != self.last_id:
            self.events.append(message)
            message = self.receive()
        assert "error" not in message, message
        return message["result"]

    def run(self, script):
        answer = self.call("Runtime.evaluate", expression=script, awaitPromise=True, returnByValue=True)
        assert "exceptionDetails" not in answer, answer
        return answer["result"].get("value")

    def problems(self):
        """Exceptions, and errors such as a request that the page's policy refused."""
        thrown = [event for event in self.events if event.get("method") == "Runtime.exceptionThrown"]
        logged = [event["params"]["entry"] for event in self.events if event.get("method") == "Log.entryAdded"]
        return thrown + [entry for entry in logged if entry["level"] == "error" or "INVALID" in entry["text"]]

    def settle(self):
        """Waits until the page is idle, and checks that it had no errors."""
        self.run(SETTLED)
        assert not self.problems()

    def open(self, path):
        """Returns the seconds until the scene is drawn."""
        self.events = []
        start = time.monotonic()
        self.call("Page.navigate", url=path.absolute().as_uri())
        self.settle()
        return time.monotonic() - start

    def text(self, selector):
        return self.run(f"document.querySelector({json.dumps(selector)}).innerText")

    def pairs(self, selector):
        """A definition list, as a dictionary."""
        terms = f"[...document.querySelectorAll({json.dumps(selector + ' dt')})]"
        return dict(self.run(f"{terms}.map(term => [term.textContent, term.nextSibling.textContent])"))

    def box(self, selector):
        return self.run(f"document.querySelector({json.dumps(selector)}).getBoundingClientRect().toJSON()")

    def press(self, name):
        controls = "[...document.querySelectorAll('button, label')]"
        self.run(f"{controls}.find(control => control.textContent.startsWith({json.dumps(name)})).click()")
        self.settle()

    def mouse(self, kind, pixel, **more):
        self.call("Input.dispatchMouseEvent", type=kind, x=float(pixel[0]), y=float(pixel[1]), **more)

    def point(self, pixel):
        self.mouse("mouseMoved", pixel)
        self.settle()

    def drag(self, start, end, button="left"):
        self.mouse("mousePressed", start, button=button, clickCount=1)
        self.mouse("mouseMoved", end, button=button, buttons=1 if button == "left" else 2)
        self.mouse("mouseReleased", end, button=button, clickCount=1)
        self.settle()

    def scroll(self, pixel, pixels):
        self.mouse("mouseWheel", pixel, deltaX=0, deltaY=pixels)
        self.settle()

    def screenshot(self):
        data = self.call("Page.captureScreenshot", optimizeForSpeed=True)["data"]
        return Image.open(io.BytesIO(base64.b64decode(data))).convert("RGB")

    def find(self, colour, tolerance=12):
        """The x and y of the stage's pixels that have a colour."""
        self.point((0, 0))  # so that no tooltip covers them
        stage = self.box("#stage")
        left, top, right, bottom = (round(stage[side]) for side in ("left", "top", "right", "bottom"))
        pixels = np.asarray(self.screenshot(), int)[top:bottom, left:right]
        return np.argwhere(np.abs(pixels - colour).max(axis=2) <= tolerance)[:, ::-1] + (left + 0.5, top + 0.5)

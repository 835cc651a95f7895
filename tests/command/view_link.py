"""Prints how fresh the live view stays in Chromium on a link of 2 Mbit/s, with 40 ms of delay.

RELIEF=build/relief unshare -rn .venv/bin/python tests/command/view_link.py

The browser does everything but rasterise the terrain, which without a GPU would hide the link's part.
"""

import subprocess
import tempfile
import time
from collections import defaultdict
from pathlib import Path
from urllib.parse import parse_qs, urlsplit

import numpy as np

from browser import Browser
from scene import RELIEF

SECONDS = 5  # of each measurement
NO_RASTERISING = "WebGL2RenderingContext.prototype.drawElements = () => {};"
REQUESTS = "performance.getEntriesByType('resource').map(e => [e.name, e.responseEnd / 1000, e.transferSize])"


def measure(browser, name):
    browser.run("performance.clearResourceTimings(); performance.setResourceTimingBufferSize(10000)")
    time.sleep(SECONDS)
    requests = browser.run(REQUESTS)
    arrivals = defaultdict(list)  # of each version of a thing
    seen = set()
    for url, end, _ in requests:
        parts = urlsplit(url)
        query = parse_qs(parts.query)
        if parts.path != "/tiles":
            arrivals[parts.path, *query.get("sensor", [])].append(end)
            continue
        for level, x, y, version in np.reshape(query["list"][0].split(","), (-1, 4)):
            if level == "0" and (x, y, version) not in seen:
                arrivals["/tiles", x, y].append(end)
            seen.add((x, y, version))
    print(f"{name}: {8e-6 * sum(size for _, _, size in requests) / SECONDS:.2f} Mbit/s")
    for path in "/news", "/tiles", "/returns":
        gaps = [gap for thing, ends in arrivals.items() if thing[0] == path for gap in np.diff(ends)]
        if gaps:
            print(f"  {path}: renewed every {np.median(gaps):.2f} s")


subprocess.run(["ip", "link", "set", "lo", "up"], check=True)
with tempfile.TemporaryDirectory() as profile:
    browser = Browser(profile, 1280, 720)
    for domain in "Page", "Network":
        browser.call(f"{domain}.enable")
    browser.call("Page.addScriptToEvaluateOnNewDocument", source=NO_RASTERISING)
    speeds = {"downloadThroughput": 250000, "uploadThroughput": 250000}
    browser.call("Network.emulateNetworkConditions", offline=False, latency=40, **speeds)
    command = [Path(RELIEF).with_name("bench_view"), str(2 * SECONDS + 5), "0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as drive:
        browser.call("Page.navigate", url=drive.stdout.readline().strip())
        time.sleep(3)
        measure(browser, "the map")
        browser.run("document.querySelector('#returns input').click()")
        measure(browser, "with returns")
        print(drive.stdout.read())
    browser.close()

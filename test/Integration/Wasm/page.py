# REQUIRES: chromedriver, recording
# RUN: rm -rf %t && cp -r %examples/web %t && cp %recording %t/speech.wav
# RUN: qfft-compile %examples/spectrogram.mlir -o %t/spectrogram.wasm --js %t/spectrogram.js
# RUN: qfft-compile %examples/filter.mlir --stream -o %t/filter.wasm --js %t/filter.js
# RUN: cd %t && %python %s
"""The example page, in headless Chromium. It leaves screenshot.png in its scratch folder."""

import base64
import json
import re
import subprocess
import threading
import time
import wave
from contextlib import ExitStack
from http.client import HTTPConnection
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view


class Browser:
    def __init__(self, stack):
        driver = subprocess.Popen(["chromedriver", "--port=0"], stdout=subprocess.PIPE, text=True)
        stack.callback(driver.kill)
        started = (re.search(r"successfully on port (\d+)", line) for line in driver.stdout)
        self._connection = HTTPConnection("127.0.0.1", next(filter(None, started))[1], timeout=120)
        self._path = "/session"
        flags = ["--headless", "--no-sandbox", "--disable-dev-shm-usage", "--window-size=960,880"]
        flags.append("--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1")
        wanted = {"alwaysMatch": {"goog:chromeOptions": {"args": flags}}}
        self._path += "/" + self.ask("POST", "", capabilities=wanted)["sessionId"]
        stack.callback(self.ask, "DELETE", "")

    def ask(self, method, path, **body):
        self._connection.request(method, self._path + path, json.dumps(body) if body else None)
        response = self._connection.getresponse()
        value = json.load(response)["value"]
        assert response.status == 200, value
        return value

    def evaluate(self, expression):
        return self.ask("POST", "/execute/sync", script=f"return {expression}", args=[])

    def type_into(self, selector, text):
        [element] = self.ask("POST", "/element", using="css selector", value=selector).values()
        self.ask("POST", f"/element/{element}/value", text=text)

    def wait_for(self, pattern):
        deadline = time.monotonic() + 60
        while not (match := re.search(pattern, text := self.evaluate("document.body.innerText"))):
            assert time.monotonic() < deadline, text
            time.sleep(0.05)
        return match

    def read_levels(self, canvas):
        """Frames by bins, from 0 for black to 1 for white."""
        context = f"document.getElementById('{canvas}').getContext('2d')"
        image = f"{context}.getImageData(0, 0, {context}.canvas.width, 201)"
        pixels = np.reshape(self.evaluate(f"{image}.data.join(' ')").split(), (201, -1, 4))
        return pixels[::-1, :, :3].astype(int).sum(-1).T / 765


def keep_band(signal, low, high):
    window, frequencies = np.hanning(513)[:-1], np.fft.rfftfreq(512, 1 / 16000)
    frames = sliding_window_view(np.pad(signal, 256, "reflect"), 512)[::128]
    kept = np.fft.irfft(np.fft.rfft(frames * window) * (frequencies >= low) * (frequencies <= high))
    places = (128 * np.arange(len(frames))[:, None] + np.arange(512)).ravel()
    weights = np.bincount(places, np.tile(window**2, len(frames)))
    inner = slice(256, 256 + len(signal))
    return np.bincount(places, (kept * window).ravel())[inner] / weights[inner]


def find_power(signal):
    return abs(np.fft.rfft(sliding_window_view(signal, 400)[::160] * np.hanning(401)[:-1])) ** 2


def check_page(browser, speech, low, high):
    filtered = keep_band(speech, low, high)
    kept = float(browser.wait_for(r"kept ([\d.]+)%")[1])
    assert abs(kept - 100 * (filtered @ filtered) / (speech @ speech)) < 0.02, kept
    for canvas, signal in ("before", speech), ("after", filtered):
        levels = np.clip(1 + np.log10(find_power(signal) / find_power(speech).max()) / 8, 0, 1)
        assert abs(browser.read_levels(canvas) - levels).mean() < 0.003, canvas


with wave.open("speech.wav") as file:
    speech = np.frombuffer(file.readframes(file.getnframes()), np.int16) / 32768
with ExitStack() as stack:
    server = ThreadingHTTPServer(("127.0.0.1", 0), SimpleHTTPRequestHandler)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    browser = Browser(stack)
    browser.ask("POST", "/url", url=f"http://127.0.0.1:{server.server_port}/")
    check_page(browser, speech, 300, 3400)
    Path("screenshot.png").write_bytes(base64.b64decode(browser.ask("GET", "/screenshot")))

    browser.type_into("#file", str(Path("main.js").absolute()))
    browser.wait_for("Error: ")
    browser.evaluate("document.getElementById('low').value = 1000")
    browser.type_into("#file", str(Path("speech.wav").absolute()))
    check_page(browser, speech, 1000, 3400)

"""Headless Chromium that can reach nothing but this computer."""

import io
import os
import shutil
import time

import numpy as np
import pytest
from PIL import Image

FLAGS = (
    "--headless",
    "--disable-gpu",
    "--enable-unsafe-swiftshader",  # WebGL without a graphics card
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--disable-dev-shm-usage",
    "--no-proxy-server",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
)
PATIENCE = 120  # [s]


def start(profile, size=(820, 520)):
    """Without Chromium a test is skipped, unless LINKWORK_NEEDS_BROWSER is set, as in CI."""
    chromium = shutil.which("chromium") or shutil.which("chromium-browser")
    driver = shutil.which("chromedriver")
    if not chromium or not driver:
        give_up = pytest.fail if os.environ.get("LINKWORK_NEEDS_BROWSER") else pytest.skip
        give_up("needs chromium and chromedriver on the PATH (Debian: chromium, chromium-driver)")
    from selenium import webdriver

    options = webdriver.ChromeOptions()
    options.binary_location = chromium
    options.set_capability("goog:loggingPrefs", {"browser": "ALL"})
    as_root = ["--no-sandbox"] * (hasattr(os, "geteuid") and os.geteuid() == 0)
    for flag in (
        *FLAGS,
        *as_root,
        f"--user-data-dir={profile}",
        "--window-size={},{}".format(*size),
    ):
        options.add_argument(flag)
    return webdriver.Chrome(options, webdriver.ChromeService(driver))


def wait_for(condition, what):
    deadline = time.monotonic() + PATIENCE
    while not (found := condition()):
        assert time.monotonic() < deadline, f"gave up waiting for {what}"
        time.sleep(0.1)
    return found


def errors(browser):
    return [line["message"] for line in browser.get_log("browser") if line["level"] == "SEVERE"]


def coloured(browser):
    """Which pixels of the 3D picture are not grey, away from the captions and controls."""
    box = browser.execute_script(
        "document.querySelectorAll('.mantine-Notification-root').forEach(e => e.style.opacity = 0);"
        "return document.querySelector('canvas[data-engine]')?.getBoundingClientRect()"
    )
    if not box:
        return np.zeros(1, bool)
    pixels = np.asarray(Image.open(io.BytesIO(browser.get_screenshot_as_png())).convert("RGB"))
    inner = pixels[int(box["top"]) + 90 : int(box["bottom"]), int(box["left"]) : int(box["right"])]
    return np.ptp(inner, axis=2) > 50

"""The pages in headless Chromium. The model's names are markup that would show if it ran."""

import html
import json
import re
import subprocess
import sys

import pytest
from support.browser import coloured, errors, start, wait_for

import linkwork as lw

NAME = '</title></script><img src=x onerror="window.ran=1">{1+1}'
MODEL = {
    "model": NAME,
    "gravity": [0, 0, -9.81],
    "bodies": {NAME: {"mass": 2, "inertia": [0.02, 0.2, 0.2], "position": [0.5, 0, 0]}},
    "joints": {
        NAME + "j": {
            "type": "revolute",
            "body1": NAME,
            "body2": "ground",
            "axis": [0, 1, 0],
            "drive": {"type": "motor", "target_velocity": 2},
        }
    },
    "solver": {"type": "realtime", "end_time": 2, "step": 0.01},
}
LINKWORK = [sys.executable, "-m", "linkwork"]
SMALL = "?fixedDpr=0.5"  # a quarter of the pixels, since no graphics card draws them


@pytest.fixture(scope="module")
def chromium(tmp_path_factory):
    browser = start(tmp_path_factory.mktemp("profile"))
    yield browser
    browser.quit()


@pytest.fixture
def browser(chromium):
    yield chromium
    chromium.get("about:blank")
    errors(chromium)


@pytest.fixture
def model(tmp_path):
    (tmp_path / "model.yaml").write_text(json.dumps(MODEL))
    return tmp_path / "model.yaml"


def see_it_move(browser):
    """Colour must both come and go, which a model that only appears does not do."""
    seen = []

    def moved():
        now = coloured(browser)
        changes = [
            min((now & ~old).sum(), (old & ~now).sum()) for old in seen if old.shape == now.shape
        ]
        seen.append(now)
        return max(changes, default=0) > 100

    wait_for(moved, "the picture to change")


def words(browser):
    return browser.execute_script("return document.body.innerText")


def check_clean(browser):
    assert NAME in words(browser)
    assert (
        browser.execute_script("return window.ran ?? document.querySelector('[onerror]')") is None
    )
    fetched = browser.execute_script(
        "return performance.getEntriesByType('resource').map(e => e.name)"
    )
    assert [url for url in fetched if not url.startswith(("blob:", "data:"))] == []
    assert errors(browser) == []


def test_the_export_plays_with_no_network(browser, model):
    page = model.with_suffix(".html")
    subprocess.run([*LINKWORK, "view", model, "--export", page], check=True)
    browser.get(page.as_uri() + SMALL)
    see_it_move(browser)
    assert browser.title == NAME
    check_clean(browser)


def test_a_result_holds_the_same_page_for_a_notebook(model):
    shown = lw.load(model).simulate()._repr_html_()
    inner = html.unescape(re.fullmatch(r'<div><iframe srcdoc="([^"<>]*)" .*</div>', shown, re.S)[1])
    assert "__VISER_EMBED_DATA__" in inner and html.escape(NAME) in inner and NAME not in inner


def test_the_viewer_plays_and_obeys_its_controls(browser, model):
    def press(label):
        path = f"//button[normalize-space()='{label}']"
        script = "const b = document.evaluate(arguments[0], document, null, 9).singleNodeValue;"
        wait_for(lambda: browser.execute_script(script + "b?.click(); return !!b", path), label)

    def numbers():
        script = "return [...document.querySelectorAll('.mantine-NumberInput-input')]"
        return browser.execute_script(script + ".slice(0, 2).map(box => +box.value)")

    def enter(index, value):
        browser.execute_script(
            """const box = document.querySelectorAll('.mantine-NumberInput-input')[arguments[0]];
            Object.getOwnPropertyDescriptor(HTMLInputElement.prototype, 'value')
                .set.call(box, arguments[1]);
            box.dispatchEvent(new Event('input', {bubbles: true}));""",
            index,
            value,
        )

    command = [*LINKWORK, "view", model, "--port", "0", "--no-browser"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as viewer:
        try:
            browser.get(re.search(r"http://127\.0\.0\.1:\d+", viewer.stdout.readline())[0] + SMALL)
            see_it_move(browser)
            press("Pause")
            wait_for(lambda: "Play" in words(browser), "the pause")
            enter(1, "-3")
            enter(0, "0")
            wait_for(lambda: numbers() == [0, 2], "the drive as it was at the start")
            enter(1, "4")
            press("Reset")
            wait_for(lambda: numbers() == [0, 2], "the reset")
            assert browser.find_elements("css selector", ".uplot canvas")
            check_clean(browser)
        finally:
            viewer.terminate()
    assert viewer.returncode == 0 or sys.platform == "win32"

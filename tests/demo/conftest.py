import re
import subprocess
import sys
from pathlib import Path

import pytest

from tests.demo.guest import Guest
from tests.web.conftest import chromium  # noqa: F401


@pytest.fixture(scope="session")
def casino():
    """The address of a casino, started as `make demo` starts it."""
    command = [sys.executable, "-m", "examples.casino", "--port", "0"]
    root = Path(__file__).parents[2]
    with subprocess.Popen(command, cwd=root, stdout=subprocess.PIPE, text=True) as process:
        try:
            yield re.search(r"http://\S+", process.stdout.readline())[0]
        finally:
            process.terminate()


@pytest.fixture
def guest(chromium, casino):  # noqa: F811
    """A new visitor, on a small phone."""
    screen = {"width": 320, "height": 640}
    browser = chromium.new_context(viewport=screen, is_mobile=True, reduced_motion="reduce")
    with browser, Guest(browser.new_page()) as guest:
        guest.tab.goto(casino)
        guest.wait()
        yield guest

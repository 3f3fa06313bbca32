import pytest
from playwright.sync_api import sync_playwright

from tests.support.needs import need
from tests.web.visitor import Visitor

LOOPBACK_ONLY = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost"


@pytest.fixture(scope="module")
def chromium():
    program = need("chromium")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=[LOOPBACK_ONLY])


@pytest.fixture(scope="module")
def tab(chromium):
    """One tab for many tests, because a new one takes longer than most of them."""
    return chromium.new_page()


@pytest.fixture
def visitor(tab):
    with Visitor(tab) as visitor:
        yield visitor

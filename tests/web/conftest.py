import pytest
from playwright.sync_api import sync_playwright

from fairdeal.web.bundle import page
from tests.support.needs import need
from tests.web.firefox import firefox_tab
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


@pytest.fixture(scope="session")
def firefox():
    with firefox_tab() as tab:
        yield tab


@pytest.fixture(params=["tab", pytest.param("firefox", marks=pytest.mark.slow)], ids=["chromium", "firefox"])
def each_visitor(request):
    """A visitor in each browser."""
    with Visitor(request.getfixturevalue(request.param)) as visitor:
        yield visitor


@pytest.fixture(scope="session")
def saved_page(tmp_path_factory):
    path = tmp_path_factory.mktemp("page") / "verifier.html"
    path.write_text(page(), encoding="utf-8")
    return path.as_uri()


@pytest.fixture
def offline(each_visitor, saved_page):
    """In each browser, a visitor who has opened the page from disk."""
    each_visitor.open(saved_page)
    yield each_visitor
    assert set(each_visitor.requests) <= {saved_page}

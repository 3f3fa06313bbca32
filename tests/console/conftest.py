import pytest

from tests.console.auditor import Auditor
from tests.web.conftest import chromium, tab  # noqa: F401


@pytest.fixture
def auditor(tab, casino):  # noqa: F811
    """Signed in to the module's `casino`."""
    with Auditor(tab, casino) as auditor:
        yield auditor

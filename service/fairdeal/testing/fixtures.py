"""A pytest plugin. Name it in conftest.py: `pytest_plugins = ["fairdeal.testing.fixtures"]`."""

from collections.abc import Iterator

import pytest

from .service import Service


@pytest.fixture(scope="session")
def fairdeal_service() -> Iterator[Service]:
    """A throwaway fairdeal service, shared by the session's tests."""
    with Service() as service:
        yield service

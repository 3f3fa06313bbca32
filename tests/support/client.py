"""Fixtures for tests that use the Python client against the shared server."""

import pytest

from fairdeal.client import Dealer


@pytest.fixture(scope="module")
def dealer(server):
    with Dealer(server.url, server.site.keys["dealer"]) as dealer:
        yield dealer


@pytest.fixture(scope="module")
def keys(server):
    return [server.site.verifier_key]

"""schemathesis, against the document that a real server publishes."""

import os

import pytest
import schemathesis
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from schemathesis.checks import not_a_server_error
from schemathesis.specs.openapi.checks import (
    content_type_conformance,
    response_schema_conformance,
    status_code_conformance,
)

from tests.support.api import TWO_CARDS, seated

CHECKS = [not_a_server_error, status_code_conformance, content_type_conformance, response_schema_conformance]
EXAMPLES = int(os.environ.get("FAIRDEAL_TESTS_EXAMPLES", "12"))


@pytest.mark.slow
def test_no_500_and_no_reply_outside_the_schema(each_server):
    server = each_server
    schema = schemathesis.openapi.from_dict(server.get("/openapi.json", None))
    schema.validate()
    operations = [result.ok() for result in schema.get_all_operations()]
    assert len(operations) > 25

    def drawn(reveal):
        seeds, seats = seated("player")
        return server.step(
            server.create(reveal=reveal, seats=seats), "shuffle", seeds=seeds, draw={"moves": TWO_CARDS}
        )

    # Generated ids alone would only ever meet a 404.
    deals = [
        server.create,
        lambda: drawn("seed"),
        lambda: drawn("cards"),
        lambda: server.hand(reveal="cards"),
    ]
    for operation in operations:
        role = "admin" if operation.path.startswith(("/v1/audit", "/metrics")) else "dealer"

        @settings(max_examples=EXAMPLES, suppress_health_check=list(HealthCheck))
        @given(
            case=st.one_of(
                [operation.as_strategy(generation_mode=mode) for mode in schemathesis.GenerationMode]
            ),
            deal=st.sampled_from([*deals, None]),
            role=st.just(role),
        )
        def holds(case, deal, role):
            if deal and "id" in (case.path_parameters or {}):
                case.path_parameters |= {"id": deal()["id"], "seat": "player"}
            headers = {"Authorization": f"Bearer {server.site.keys[role]}"}
            case.call_and_validate(base_url=server.url, headers=headers, checks=CHECKS)

        holds()

"""Every example in /docs works as it is offered."""

from urllib.parse import quote

import pytest

# For each example that needs a deal: which of `create`'s examples makes it, and the examples sent before.
DEAL, GAME = 0, 1
DRAWN = ["shuffle", "draw"]
BEFORE = {
    "shuffle": [(DEAL, []), (GAME, [])],
    "decide": [(GAME, ["shuffle"])],
    "draw": [(DEAL, ["shuffle"])],
    "move": [(DEAL, DRAWN)],
    "show": [(DEAL, DRAWN), (DEAL, [*DRAWN, "move"])],
    "rounds": [(DEAL, DRAWN), (DEAL, [*DRAWN, "move", "show"])],
    "close": [(DEAL, DRAWN), (DEAL, [*DRAWN, "move", "show"])],
    "void": [(DEAL, []), (GAME, []), (DEAL, [*DRAWN, "move", "show", "rounds"])],
    "disclose": [(DEAL, [*DRAWN, "close"])],
}
ENDED = [(DEAL, [*DRAWN, "close"]), (GAME, ["shuffle", "decide"])]


@pytest.fixture(scope="module")
def operations(server):
    paths = server.get("/openapi.json", None)["paths"]
    return {
        operation["operationId"]: {"method": method, "path": path, **operation}
        for path, methods in paths.items()
        for method, operation in methods.items()
    }


def bodies(operation):
    if "requestBody" not in operation:
        return [None]
    content = operation["requestBody"]["content"]["application/json"]
    found = (
        [content["example"]] if "example" in content else [e["value"] for e in content["examples"].values()]
    )
    assert found, f"{operation['operationId']} has no example"
    return found


def send(server, operation, body, deal=None):
    given = {
        parameter["name"]: (parameter["in"], deal if parameter["name"] == "id" else parameter["example"])
        for parameter in operation["parameters"]
        if parameter.get("required")
    }
    path = operation["path"].format(**{name: quote(value, safe="") for name, (_, value) in given.items()})
    query = {name: value for name, (place, value) in given.items() if place == "query"}
    role = operation["description"].split()[1].rstrip(".") if "security" in operation else None
    return server.send(operation["method"], path, role, params=query, json=body)


def prepared(server, operations, kind, steps):
    deal = send(server, operations["create"], bodies(operations["create"])[kind]).json()["id"]
    for step in steps:
        assert send(server, operations[step], bodies(operations[step])[0], deal).is_success, step
    return deal


def test_every_example_works(server, operations):
    assert {"create", "decide", "batch", "verify_proof", "erase", "games", "history"} <= operations.keys()
    for name, operation in operations.items():
        if name == "checkpoint_with_cosignatures":
            continue  # This server has no witness. test_health.py has one that does.
        for situation in BEFORE.get(name, ENDED) if "{id}" in operation["path"] else [None]:
            for body in bodies(operation):
                reply = send(server, operation, body, situation and prepared(server, operations, *situation))
                assert reply.is_success, (name, situation, reply.text)
                if name == "batch":
                    assert [each["status"] for each in reply.json()["responses"]] == [201, 201]
                if name in ("verify_proof", "verify_deal"):
                    assert reply.json()["verdict"] == "verified"


def test_a_body_is_called_required_exactly_where_it_is(server, operations):
    for name, operation in operations.items():
        if "requestBody" in operation:
            deal = prepared(server, operations, *BEFORE[name][0]) if name in BEFORE else None
            expected = [422] if operation["requestBody"]["required"] else [200, 201]
            assert send(server, operation, None, deal).status_code in expected, name

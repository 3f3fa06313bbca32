"""A caller that keeps connections open is told whenever the server may not."""

import pytest


@pytest.mark.parametrize("content", [lambda: b"{}", lambda: iter([b"{", b"}"])], ids=["sized", "chunked"])
@pytest.mark.parametrize(
    ("path", "role", "status", "connection"),
    [
        ("/v1/deals", None, 401, "close"),
        ("/v1/deals", "auditor", 403, "close"),
        ("/nowhere", "dealer", 404, "close"),
        ("/v1/deals", "dealer", 201, None),
        ("/v1/batch", "dealer", 422, None),
    ],
)
def test_a_reply_that_leaves_the_body_unread_says_close(server, content, path, role, status, connection):
    response = server.send("POST", path, role, content=content())
    assert (response.status_code, response.headers.get("Connection")) == (status, connection)


def test_a_request_with_no_body_keeps_its_connection(server):
    assert "Connection" not in server.send("GET", "/metrics", None).headers

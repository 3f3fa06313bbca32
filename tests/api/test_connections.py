"""What becomes of a connection whose request is unread, cut off or too large."""

import secrets
import socket

import pytest

from tests.api.raw import connect, reply_on, send_head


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


@pytest.mark.parametrize(
    ("header", "sent"),
    [
        ("Transfer-Encoding: chunked", b""),
        ("Transfer-Encoding: chunked", b"1"),
        ("Transfer-Encoding: chunked", b"not a chunk\r\n"),
        ("Transfer-Encoding: chunked", b'12\r\n{"expect_step"'),
        ("Content-Length: 18", b""),
        ("Content-Length: 18", b"{}"),
    ],
)
def test_a_request_that_is_cut_off_changes_nothing_and_keeps_its_key(server, header, sent):
    deal, key = server.dealing(), secrets.token_hex(8)
    path = f"/v1/deals/{deal['id']}/close"
    with connect(server) as sock:
        send_head(server, sock, f"POST {path}", "dealer", header, f"Idempotency-Key: {key}")
        sock.sendall(sent)
        sock.shutdown(socket.SHUT_WR)
        assert reply_on(sock).status == 400
    assert server.get(f"/v1/deals/{deal['id']}")["status"] == "dealing"
    whole = server.send("POST", path, headers={"Idempotency-Key": key}, json={"expect_step": 1})
    assert whole.json()["status"] == "closed"


def test_headers_have_a_bound(server):
    assert server.send("GET", "/healthz", None, {"Cookie": "x" * 30_000}).status_code == 200
    with connect(server) as sock:
        send_head(server, sock, "GET /healthz", None, "Cookie: " + "x" * 70_000)
        assert reply_on(sock).status == 431

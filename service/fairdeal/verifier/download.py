"""The one way that the verifier and the monitor use the network: a GET that is bounded in time and size."""

import asyncio
from collections.abc import Mapping
from contextlib import aclosing
from typing import NamedTuple

import httpx

from fairdeal.encoding import quoted
from fairdeal.errors import FairdealError

PATIENCE_SECONDS = 30

# Replies come uncompressed, so that the limit on what arrives is a limit on memory.
_HEADERS = {"Accept-Encoding": "identity", "Cache-Control": "no-cache"}


class DownloadFailed(FairdealError):
    """No reply came."""


class Reply(NamedTuple):
    status: int
    headers: Mapping[str, str]
    body: bytes


def download(url: str, *, max_bytes: int, max_redirects: int = 0) -> Reply:
    """The reply to a GET, which is a redirect if there were too many. Raises DownloadFailed.

    A body of more than `max_bytes` is cut off soon after that, for the caller to refuse.
    """
    try:
        return asyncio.run(_download(url, max_bytes, max_redirects))
    except TimeoutError:
        raise DownloadFailed(f"the server did not answer within {PATIENCE_SECONDS} seconds") from None
    except ExceptionGroup as group:  # This is how httpx passes on a port that is out of range.
        raise DownloadFailed(quoted(group.exceptions[0])) from None
    except (httpx.HTTPError, httpx.InvalidURL, UnicodeError) as error:
        raise DownloadFailed(quoted(error)) from None


async def _download(url: str, max_bytes: int, max_redirects: int) -> Reply:
    async with asyncio.timeout(PATIENCE_SECONDS), _client() as client:
        response = await client.send(client.build_request("GET", url), stream=True)
        for _ in range(max_redirects):
            if response.next_request is None:
                break
            await response.aclose()
            response = await client.send(response.next_request, stream=True)
        body = bytearray()
        async with aclosing(response):
            async for chunk in response.aiter_raw():
                body += chunk
                if len(body) > max_bytes:
                    break
        return Reply(response.status_code, response.headers, bytes(body))


def _client() -> httpx.AsyncClient:
    try:
        return httpx.AsyncClient(headers=_HEADERS, timeout=None)
    except OSError as error:
        raise DownloadFailed(
            f"the certificates in SSL_CERT_FILE or SSL_CERT_DIR cannot be read: {error}"
        ) from None
    except (ImportError, ValueError, httpx.InvalidURL) as error:
        raise DownloadFailed(
            f"the proxy in ALL_PROXY, HTTPS_PROXY or HTTP_PROXY cannot be used: {error}"
        ) from None

"""One call to the service: as many tries as it takes, all under one idempotency key."""

import re
import secrets
import time
from contextlib import suppress
from email.utils import parsedate_to_datetime
from typing import Any

import httpx

from fairdeal.encoding import quoted

from .errors import Refused, Unreachable

_FIRST_PAUSE = 0.05
_LONGEST_PAUSE = 2.0
_HEADER_VALUE = re.compile(r"[!-~](?:[ -~]{0,253}[!-~])?")
_jitter = secrets.SystemRandom()


class Connection:
    def __init__(self, url: str, api_key: str, patience: float, http: httpx.Client) -> None:
        self._url, self._patience, self._http = _checked_url(url), patience, http
        self._authorization = {"Authorization": f"Bearer {_header_value('api_key', api_key.strip())}"}

    def get(self, path: str) -> dict[str, Any]:
        return self._call(self._http.build_request("GET", self._url + path, headers=self._authorization))

    def post(self, path: str, body: object, idempotency_key: str | None) -> dict[str, Any]:
        key = secrets.token_hex(16) if idempotency_key is None else idempotency_key
        headers = self._authorization | {"Idempotency-Key": _header_value("idempotency_key", key)}
        return self._call(self._http.build_request("POST", self._url + path, headers=headers, json=body))

    def _call(self, request: httpx.Request) -> dict[str, Any]:
        key = request.headers.get("Idempotency-Key")
        deadline, pause, in_doubt = time.monotonic() + self._patience, _FIRST_PAUSE, False
        while True:
            try:
                response = self._http.send(request)
            except httpx.RequestError as error:
                trouble, asked = f"no answer ({str(error) or type(error).__name__})", 0.0
            else:
                body, status = _json_object(response), response.status_code
                if response.is_success and body:
                    return body
                refusal = refusal_from(status, body)
                trouble, asked = f"the answer {status}: {refusal.detail}", _retry_after(response)
                if 300 <= status < 500 and status not in (408, 429):
                    # These come before the key is looked up, so they say nothing of an earlier try.
                    if in_doubt and (status in (401, 403) or "code" not in body):
                        break
                    raise refusal
            wait = asked + _jitter.uniform(pause / 2, pause)
            if time.monotonic() + wait > deadline:
                break
            time.sleep(wait)
            pause, in_doubt = min(2 * pause, _LONGEST_PAUSE), key is not None
        raise Unreachable(f"{request.url.netloc.decode()} gave {trouble}", key)


def refusal_from(status: int, problem: dict[str, Any]) -> Refused:
    if "code" in problem and "detail" in problem:
        return Refused(problem["code"], problem["detail"], status)
    return Refused("not_fairdeal", "the reply is not fairdeal's; check the URL, and any proxy", status)


def _json_object(response: httpx.Response) -> dict[str, Any]:
    with suppress(ValueError):
        if isinstance(body := response.json(), dict):
            return body
    return {}


def _retry_after(response: httpx.Response) -> float:
    """In seconds. The header gives those, or a date."""
    value = response.headers.get("Retry-After", "0")
    with suppress(ValueError, OverflowError):
        return max(
            0, float(value) if value.isdigit() else parsedate_to_datetime(value).timestamp() - time.time()
        )
    return 0


def _checked_url(url: str) -> str:
    with suppress(httpx.InvalidURL):
        parsed = httpx.URL(url.strip())
        if parsed.scheme in ("http", "https") and parsed.host and not (parsed.query or parsed.fragment):
            return url.strip().rstrip("/")
    raise ValueError(f"url must be like https://deal.example.com, not {quoted(url)}")


def _header_value(name: str, value: str) -> str:
    if not _HEADER_VALUE.fullmatch(value):
        raise ValueError(f"{name} must be 1 to 255 printable ASCII characters, with no space at either end")
    return value

"""The routes for auditors."""

from collections.abc import Callable
from itertools import chain
from typing import Any

from flask import Response
from prometheus_client import CONTENT_TYPE_LATEST
from pydantic import TypeAdapter
from typing_extensions import TypedDict

from fairdeal.errors import InvalidRequest
from fairdeal.protocol.proof import Proof
from fairdeal.protocol.shapes import Label, exact
from fairdeal.server.dealer.requests import Identifier, read
from fairdeal.server.operations import privacy
from fairdeal.server.reports import formats, queries
from fairdeal.server.reports.report import Report, ReportQuery, report
from fairdeal.server.storage.api_keys import ApiKeyRow

from .messages import read_json, read_query
from .routing import ADMIN, AUDITOR, Area
from .services import services

area = Area("audit")


@exact
class DiscloseRequest(TypedDict):
    reason: Label


@exact
class EraseRequest(TypedDict, total=False):
    player: Identifier
    reference: Identifier
    account: Label


_DEAL_QUERY, _ENTRY_QUERY = TypeAdapter(queries.DealQuery), TypeAdapter(queries.EntryQuery)
_REPORT_QUERY = TypeAdapter(ReportQuery)
_DISCLOSE, _ERASE = TypeAdapter(DiscloseRequest), TypeAdapter(EraseRequest)


@area.serves("GET /v1/audit/deals", AUDITOR, queries.DealPage, query=_DEAL_QUERY)
def find_deals(_: ApiKeyRow) -> object:
    """Deals, newest first. `csv` and `jsonl` stream every match."""
    return _found("deals", queries.deal_page, read_query(_DEAL_QUERY), formats.DEALS)


@area.serves("GET /v1/audit/entries", AUDITOR, queries.EntryPage, query=_ENTRY_QUERY)
def find_entries(_: ApiKeyRow) -> object:
    """Entries, in log order. `csv` and `jsonl` stream every match."""
    return _found("entries", queries.entry_page, read_query(_ENTRY_QUERY), formats.ENTRIES)


@area.serves("GET /v1/audit/report", AUDITOR, Report, query=_REPORT_QUERY)
def get_report(_: ApiKeyRow) -> Report:
    """Totals that reconcile, and abandonment by account, table and day."""
    node = services().node
    node.checked_head()
    return report(node.database, read_query(_REPORT_QUERY))


@area.serves("POST /v1/audit/deals/<id>/disclose", AUDITOR, Proof, body=_DISCLOSE)
def disclose(caller: ApiKeyRow, id: str) -> Proof:
    """The proof of an ended `cards` deal, with its seed. The log records who asked, and why."""
    return privacy.disclose(services().node, caller.account, id, read(_DISCLOSE, read_json())["reason"])


@area.serves("POST /v1/audit/erase", ADMIN, privacy.Erased, body=_ERASE)
def erase(caller: ApiKeyRow) -> privacy.Erased:
    """Remove a player's id, or a reference, from every table. Every proof still verifies."""
    if (body := read(_ERASE, read_json())).keys() <= {"account"}:
        raise InvalidRequest("invalid_request", "the body must have player or reference")
    return privacy.erase(services().node, caller.account, **body)


@area.serves("GET /metrics", AUDITOR, "text/plain")
def metrics(_: ApiKeyRow) -> Response:
    """Prometheus metrics."""
    return Response(services().metrics.render(), content_type=CONTENT_TYPE_LATEST)


def _found(name: str, page: Callable[..., Any], query: Any, sheet: formats.Sheet) -> object:
    node, kind = services().node, query.get("format", "json")
    node.checked_head()
    if kind == "json":
        return page(node.database, query)
    rest = queries.every_page(page, node.database, query)
    pages = chain([next(rest)], rest)  # a bad query must fail before the reply starts
    body = formats.as_csv(pages, sheet) if kind == "csv" else formats.as_jsonl(pages)
    headers = {"Content-Disposition": f'attachment; filename="{name}.{kind}"'}
    return Response(body, headers=headers, mimetype="text/csv" if kind == "csv" else "application/x-ndjson")

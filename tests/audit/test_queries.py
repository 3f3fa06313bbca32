"""Queries, exports and the report, held against a plain scan of everything."""

import csv
import io
import json
from itertools import combinations

import pytest
from sqlalchemy import event

from fairdeal import clock
from fairdeal.server.reports import report as reporting
from fairdeal.server.reports.period import read_period
from fairdeal.server.storage import search
from tests.support.api import TWO_CARDS, seated

TUESDAY = clock.from_text("2031-03-04")
HOUR = 3_600_000


@pytest.fixture
def week(api, monkeypatch):
    """Deals over three days, from a clock that sometimes steps back."""
    for number, hour in enumerate([-5, 0, 3, 2, 23, 30, 22, 24, 47, 48, 1, 50]):
        monkeypatch.setattr(clock, "now", lambda hour=hour: TUESDAY + hour * HOUR)
        role = "rival" if number % 4 == 0 else "dealer"
        terms = {
            "table": f"t{number % 2}",
            "players": {"player": f"p{number % 3}"},
            "reference": f"r{number % 5}",
        }
        if number % 3 == 1:
            api.step(api.create(role, **terms), "void", role, reason="misdeal" if number < 6 else "left")
        else:
            (api.create if number % 5 == 0 else api.hand)(role, **terms)
    return api


def everything(api, what, **query):
    items, cursor = [], ""
    while cursor is not None:
        page = api.get(f"/v1/audit/{what}", "auditor", **{"limit": 3, "cursor": cursor} | query)
        items, cursor = items + page["items"], page["next"]
    return items


def pairs(filters):
    return [dict(chosen) for size in (1, 2) for chosen in combinations(filters.items(), size)]


def in_period(time, query):
    return query.get("since", "") <= time[:10] <= query.get("until", "9")


def test_every_filter_of_deals_and_every_pair(week):
    deals = everything(week, "deals")
    assert len(deals) == 12
    assert [deal["created"] for deal in deals] == sorted((deal["created"] for deal in deals), reverse=True)
    filters = {"account": "house", "table": "t1", "player": "p1", "reference": "r2", "status": "void"}
    filters |= {"reason": "left", "server_seed_hash": deals[3]["server_seed_hash"]}
    for query in pairs(filters | {"since": "2031-03-04", "until": "2031-03-04"}):
        expected = [
            deal
            for deal in deals
            if in_period(deal["created"], query)
            and all({**deal, **deal["players"][0]}[name] == query[name] for name in query.keys() & filters)
        ]
        assert everything(week, "deals", **query) == expected, query
        assert expected or len(query) > 1


def test_every_filter_of_entries_and_every_pair(week):
    items = everything(week, "entries", limit=7)
    assert [item["id"] for item in items] == list(range(week.node.checked_head().tree.size))
    filters = {"deal": items[10]["entry"]["deal"], "type": "commit", "by": "rival"}
    for query in pairs(filters | {"since": "2031-03-05", "until": "2031-03-05"}):
        expected = [
            item
            for item in items
            if in_period(item["entry"]["time"], query)
            and all(item["entry"].get(name) == query[name] for name in query.keys() & filters)
        ]
        assert everything(week, "entries", **query) == expected, query
        assert expected or len(query) > 1


def test_an_index_serves_each_filter_with_no_sorting(shared_api):
    def plan(connection, find, name):
        sent = []
        event.listen(connection, "before_cursor_execute", lambda *call: sent.append(call[2:4]))
        find(connection, {name: "x"} if name else {}, (0, 1), None, 100)
        statement, parameters = sent[-1]
        if connection.dialect.name == "sqlite":
            return str(connection.exec_driver_sql(f"EXPLAIN QUERY PLAN {statement}", parameters).all())
        connection.exec_driver_sql("SET LOCAL enable_seqscan = off")
        return str(connection.exec_driver_sql(f"EXPLAIN {statement}", parameters).all())

    deal_filters = ["", "account", "table", "player", "reference", "status", "reason", "server_seed_hash"]
    for find, names in [(search.find_deals, deal_filters), (search.find_entries, ["", "deal", "type", "by"])]:
        for name in names:
            with shared_api.node.database.snapshot() as connection:
                found = plan(connection, find, name)
            assert not any(word in found for word in ("SCAN", "Seq Scan", "TEMP B-TREE")), (name, found)


def test_live_deals_are_those_committed_or_dealing(api):
    live = []
    for _ in range(3):
        live += [api.create()["id"], api.dealing()["id"]]
        api.hand()
        api.create("rival")
    assert [deal["id"] for deal in everything(api, "deals", status="live", account="house")] == live[::-1]


def test_a_cursor_is_not_moved_by_new_deals(api):
    api.hands(5)
    first = api.get("/v1/audit/deals", "auditor", limit=2)
    rest = everything(api, "deals", cursor=first["next"])
    api.hands(5)
    assert everything(api, "deals")[5:] == first["items"] + rest
    assert api.get("/v1/audit/deals", "auditor", cursor=first["next"])["items"] == rest


@pytest.mark.parametrize(
    "typed",
    [
        "2031-03-04T10:00",
        "2031-03-04 10:00:00",
        " 2031-03-04t10:00:00.000z ",
        "2031-03-04 10:00 UTC",
        "2031-03-04T12:00:00+02:00",
        "2031-03-04T12:00:00 02:00",
        "2031-03-04 05:00 -0500",
    ],
)
def test_times_as_people_type_them(typed):
    assert read_period(typed, typed) == (TUESDAY + 10 * HOUR,) * 2


@pytest.mark.parametrize(
    ("query", "cause"),
    [
        ("since=03/04/2031", "since must be like"),
        ("since=2031-03-06&until=2031-03-04&format=csv", "since is after until"),
        ("tabel=t1", "tabel is not a known field"),
        ("table=a&table=b", "more than once"),
        ("player=%00", "control character"),
        ("until=1801011200000", "until must be like"),
        ("player=", "player must have 1 to 256 bytes"),
        ("limit=0", "limit"),
        ("cursor=x", "cursor must be the `next`"),
    ],
)
def test_a_bad_query_names_its_cause(shared_api, query, cause):
    response = shared_api.send("GET", f"/v1/audit/deals?{query}", "auditor")
    assert (response.status_code, cause in response.json()["detail"]) == (422, True), response.text


def test_exports_have_every_match_and_are_safe_in_a_spreadsheet(api):
    labels = ["=1+1", "+1", "-1", "@SUM(A1)", " =1", 'a,"b"', "Ñ"]
    for label in labels:
        api.create(table=label, reference=label)
    api.hands(130)

    def export(what, kind):
        return api.send("GET", f"/v1/audit/{what}?format={kind}", "auditor").text

    rows = list(csv.DictReader(io.StringIO(export("deals", "csv"))))
    assert [row["table"] for row in rows[:-8:-1]] == [f"'{label}" for label in labels[:5]] + labels[5:]
    entries = everything(api, "entries", limit=1000)
    assert len(entries) > 500
    assert list(map(json.loads, export("entries", "jsonl").splitlines())) == entries
    rows = csv.DictReader(io.StringIO(export("entries", "csv")))
    assert [json.loads(row["entry"]) for row in rows] == [item["entry"] for item in entries]


def test_the_report_counts_each_way_of_walking_away_and_flags_the_table_that_does(api):
    for table in ("a", "b"):
        api.hands(100, table=table)
    api.step(api.create(table="a"), "void", reason="misdeal")
    for _ in range(12):
        api.step(api.dealing(table="crooked"), "void", reason="network")
    api.step(api.dealing(), "close")
    api.step(api.step(api.dealing(plan=TWO_CARDS), "draw", count=1), "close")
    seeds, seats = seated("player")
    shoe = api.step(
        api.create("rival", seats=seats), "shuffle", "rival", seeds=seeds, draw={"moves": TWO_CARDS}
    )
    for _ in range(3):
        api.step(shoe, "rounds", "rival", seats=seated("player")[1])

    report = api.get("/v1/audit/report", "auditor")
    assert report["reconciles"]
    assert report["totals"] == {
        "committed": 216,
        "closed": 202,
        "void": 13,
        "live": 1,
        "voids_by_reason": {"network": 12, "misdeal": 1},
        "abandoned_rounds": 2,
        "with_abandoned_round": 1,
        "closed_undrawn": 1,
        "closed_plan_unfinished": 1,
    }
    assert [(group["table"], group["outliers"]) for group in report["by_table"] if group["outliers"]] == [
        ("crooked", ["void"])
    ]
    for groups in ("by_account", "by_table", "by_day"):
        assert sum(group["committed"] for group in report[groups]) == 216
    assert api.get("/v1/audit/report", "auditor", account="rival")["totals"]["committed"] == 1
    assert api.get("/v1/audit/report", "auditor", until="2001-01-01")["by_day"] == []


def test_a_report_that_is_cut_short_keeps_its_outlier_and_its_sums(api, monkeypatch):
    monkeypatch.setattr(reporting, "MAX_GROUPS", 2)
    monkeypatch.setattr(reporting, "MAX_REASONS", 2)
    for table in "abc":
        api.hands(30, table=table)
    for reason in "aaaabbbcd":
        api.step(api.create(table="z"), "void", reason=reason)
    report = api.get("/v1/audit/report", "auditor")
    assert (report["by_table"][0]["outliers"], report["groups_left_out"]) == (["void"], 2)
    assert report["totals"]["voids_by_reason"] == {"a": 4, "b": 3, "(other reasons)": 2}


@pytest.mark.parametrize(
    "edit", ["DELETE FROM deals WHERE status = 'void'", "UPDATE deals SET status = 'closed'"]
)
def test_a_hidden_void_does_not_reconcile(api, edit):
    api.step(api.create(), "void", reason="misdeal")
    api.site.sql(edit)
    assert not api.get("/v1/audit/report", "auditor")["reconciles"]

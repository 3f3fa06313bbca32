"""One transaction's worth of changes."""

import pytest

from fairdeal.dealer.requests import Write
from fairdeal.dealer.work import Work
from fairdeal.storage import deals, log
from fairdeal.storage.append import Append
from fairdeal.storage.rows import Conflict


def test_a_deal_ended_twice_is_a_plain_conflict_whatever_follows_it(api):
    """The second ending takes the count of live deals below zero, until its conflict is found."""
    node, deal = api.node, api.create()["id"]
    rows = node.database.read(deals.by_id, [deal])
    late, new = (Work(node, node.pen(), "house", rows) for _ in range(2))
    late.do(Write("void", deal, {"reason": "expired"}))
    new.do(Write("create", None, {}))
    api.step({"id": deal}, "void", reason="misdeal")

    with pytest.raises(Conflict), node.database.transaction() as connection:
        append = Append(log.head(connection, lock=True), max_live=10)
        append.add(late.change)
        append.add(new.change)
        append.write(connection)

"""Refereed games, absent seats, more ways to search, witnesses, and PostgreSQL's timeline."""

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    _games()
    _time_of_latest_entry()
    _absent_seats()
    _witnesses()
    _searches()
    _timeline()


def _games() -> None:
    op.add_column("deals", sa.Column("game", sa.Text))
    op.add_column("deals", sa.Column("unit", sa.Text))
    op.add_column("deals", sa.Column("staked", sa.BigInteger))
    op.add_column("deals", sa.Column("returned", sa.BigInteger))
    op.add_column("deals", sa.Column("decisions", sa.Integer))
    op.add_column("deals", sa.Column("timeouts", sa.Integer))
    _partial_index("deals_by_game", ["game", "created", "idx"], "game IS NOT NULL")


def _time_of_latest_entry() -> None:
    op.add_column("deals", sa.Column("updated", sa.BigInteger, nullable=False, server_default="0"))
    # A row whose entry is missing keeps 0, so that a damaged database still opens for `audit check`.
    op.execute(
        "UPDATE deals SET updated = entries.time FROM entries "
        "WHERE entries.deal = deals.idx AND entries.step = deals.step"
    )


def _absent_seats() -> None:
    op.create_table(
        "absent_seats",
        sa.Column("deal", sa.BigInteger, primary_key=True),
        sa.Column("seat", sa.Text, primary_key=True),
        sqlite_with_rowid=False,
    )


def _witnesses() -> None:
    op.create_table(
        "cosigned_checkpoints",
        sa.Column("origin", sa.Text, primary_key=True),
        sa.Column("size", sa.BigInteger, primary_key=True),
        sa.Column("root", sa.LargeBinary, nullable=False),
        sa.Column("cosignatures", sa.Text, nullable=False),
        sa.Column("has_quorum", sa.Boolean, nullable=False),
    )
    op.create_table(
        "witnesses",
        sa.Column("origin", sa.Text, primary_key=True),
        sa.Column("key", sa.Text, primary_key=True),
        sa.Column("size", sa.BigInteger, nullable=False),
    )
    op.create_table(
        "leases",
        sa.Column("name", sa.Text, primary_key=True),
        sa.Column("holder", sa.Text, nullable=False),
        sa.Column("expires", sa.BigInteger, nullable=False),
    )


def _searches() -> None:
    _partial_index("long_deals", ["created", "idx"], "updated - created > 300000")
    _partial_index("deals_with_abandoned_round", ["created", "idx"], "abandoned > 0")
    _partial_index("deals_closed_undrawn", ["status", "created", "idx"], "status = 'closed' AND drawn = 0")
    _partial_index(
        "deals_closed_plan_unfinished", ["status", "created", "idx"], "status = 'closed' AND plan_undrawn > 0"
    )
    _partial_index("deals_with_timeout", ["created", "idx"], "timeouts > 0")


def _timeline() -> None:
    position = sa.BigInteger().with_variant(sa.Integer, "sqlite")
    op.create_table(
        "accepted_timeline", sa.Column("timeline", position, primary_key=True, autoincrement=False)
    )


def _partial_index(name: str, columns: list[str], where: str) -> None:
    op.create_index(name, "deals", columns, sqlite_where=sa.text(where), postgresql_where=sa.text(where))

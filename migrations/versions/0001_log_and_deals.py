"""The log, the deals, and what is kept beside them."""

import sqlalchemy as sa
from alembic import op

revision = "0001"
down_revision = None

Position = sa.BigInteger().with_variant(sa.Integer, "sqlite")


def upgrade() -> None:
    _log()
    _deals()
    _access()
    _refuse_changes_to_entries()


def _log() -> None:
    op.create_table(
        "entries",
        sa.Column("idx", Position, primary_key=True, autoincrement=False),
        sa.Column("deal", sa.BigInteger),
        sa.Column("step", sa.Integer),
        sa.Column("type", sa.Text, nullable=False),
        sa.Column("author", sa.Text, nullable=False),
        sa.Column("time", sa.BigInteger, nullable=False),
        sa.Column("key_id", sa.Text, nullable=False),
        sa.Column("signature", sa.LargeBinary, nullable=False),
        sa.Column("hashes", sa.LargeBinary, nullable=False),
        sa.Column("body", sa.LargeBinary, nullable=False),
    )
    op.create_index("entries_by_deal", "entries", ["deal", "step"], unique=True)
    for column in ("type", "author", "time"):
        op.create_index(f"entries_by_{column}", "entries", [column, "idx"])

    head = op.create_table(
        "head",
        sa.Column("id", sa.Integer, primary_key=True, autoincrement=False),
        sa.Column("size", sa.BigInteger, nullable=False),
        sa.Column("frontier", sa.LargeBinary, nullable=False),
        sa.Column("key", sa.Text, nullable=False),
        sa.Column("latest", sa.BigInteger, nullable=False),
        sa.Column("lag", sa.BigInteger, nullable=False),
        sa.Column("live", sa.Text, nullable=False),
        sa.Column("closed", sa.BigInteger, nullable=False),
        sa.Column("voided", sa.BigInteger, nullable=False),
    )
    op.execute(
        head.insert().values(
            id=1, size=0, frontier=b"", key="", latest=0, lag=0, live="{}", closed=0, voided=0
        )
    )

    op.create_table(
        "checkpoints",
        sa.Column("size", Position, primary_key=True, autoincrement=False),
        sa.Column("time", sa.BigInteger, nullable=False),
        sa.Column("key_id", sa.Text, nullable=False),
        sa.Column("note", sa.Text, nullable=False),
    )
    op.create_table(
        "signing_keys",
        sa.Column("id", sa.Text, primary_key=True),
        sa.Column("key", sa.Text, nullable=False),
        sa.Column("event", sa.BigInteger, nullable=False),
        sa.Column("lost_origin", sa.Text),
    )


def _deals() -> None:
    op.create_table(
        "deals",
        sa.Column("idx", Position, primary_key=True, autoincrement=False),
        sa.Column("id", sa.Text, nullable=False),
        sa.Column("account", sa.Text, nullable=False),
        sa.Column("table_name", sa.Text),
        sa.Column("number", sa.BigInteger),
        sa.Column("reference", sa.Text),
        sa.Column("reveal", sa.Text, nullable=False),
        sa.Column("server_seed_hash", sa.Text, nullable=False),
        sa.Column("created", sa.BigInteger, nullable=False),
        sa.Column("expires", sa.BigInteger, nullable=False),
        sa.Column("status", sa.Text, nullable=False),
        sa.Column("reason", sa.Text),
        sa.Column("step", sa.Integer, nullable=False),
        sa.Column("rounds", sa.Integer, nullable=False),
        sa.Column("abandoned", sa.Integer, nullable=False),
        sa.Column("drawn", sa.Integer, nullable=False),
        sa.Column("plan_undrawn", sa.Integer, nullable=False),
        sa.Column("state", sa.LargeBinary),
        sa.Column("sealed", sa.LargeBinary),
        sa.Column("deck", sa.Text),
    )
    op.create_index("deals_by_id", "deals", ["id"], unique=True)
    op.create_index("deals_by_seed_hash", "deals", ["server_seed_hash"], unique=True)
    op.create_index("deals_by_time", "deals", ["created", "idx"])
    op.create_index("deals_by_account", "deals", ["account", "created", "idx"])
    op.create_index("deals_by_status", "deals", ["status", "created", "idx"])
    _where_set("table_name", "deals_by_table", ["table_name", "created", "idx"])
    _where_set("reference", "deals_by_reference", ["reference", "created", "idx"])
    _where_set("reason", "deals_by_reason", ["reason", "created", "idx"])
    _where_set("table_name", "deals_by_number", ["account", "table_name", "number"], unique=True)
    _where_set("state", "deals_by_expiry", ["expires"])

    op.create_table(
        "players",
        sa.Column("player", sa.Text, primary_key=True),
        sa.Column("created", sa.BigInteger, primary_key=True),
        sa.Column("deal", sa.BigInteger, primary_key=True),
        sa.Column("seat", sa.Text, primary_key=True),
        sqlite_with_rowid=False,
    )
    op.create_index("players_by_deal", "players", ["deal"])
    op.create_table(
        "spent_hashes",
        sa.Column("deal", sa.BigInteger, primary_key=True),
        sa.Column("hash", sa.Text, primary_key=True),
        sqlite_with_rowid=False,
    )


def _access() -> None:
    op.create_table(
        "requests",
        sa.Column("key", sa.LargeBinary, primary_key=True),
        sa.Column("fingerprint", sa.LargeBinary, nullable=False),
        sa.Column("time", sa.BigInteger, nullable=False),
        sa.Column("outcomes", sa.LargeBinary, nullable=False),
    )
    op.create_index("requests_by_time", "requests", ["time"])
    op.create_table(
        "api_keys",
        sa.Column("id", sa.Text, primary_key=True),
        sa.Column("hash", sa.Text, nullable=False, unique=True),
        sa.Column("account", sa.Text, nullable=False),
        sa.Column("role", sa.Text, nullable=False),
        sa.Column("created", sa.BigInteger, nullable=False),
        sa.Column("revoked", sa.BigInteger),
    )


def _refuse_changes_to_entries() -> None:
    message = "the log is append-only"
    if op.get_bind().dialect.name == "sqlite":
        refuse = f"BEGIN SELECT RAISE(ABORT, '{message}'); END"
        op.execute(f"CREATE TRIGGER entries_no_update BEFORE UPDATE ON entries {refuse}")
        op.execute(f"CREATE TRIGGER entries_no_delete BEFORE DELETE ON entries {refuse}")
    else:
        op.execute(
            "CREATE FUNCTION refuse_change() RETURNS trigger LANGUAGE plpgsql "
            f"AS $$ BEGIN RAISE EXCEPTION '{message}'; END $$"
        )
        op.execute(
            "CREATE TRIGGER entries_no_change BEFORE UPDATE OR DELETE OR TRUNCATE ON entries "
            "FOR EACH STATEMENT EXECUTE FUNCTION refuse_change()"
        )


def _where_set(column: str, name: str, columns: list[str], unique: bool = False) -> None:
    where = sa.text(f"{column} IS NOT NULL")
    op.create_index(name, "deals", columns, unique=unique, sqlite_where=where, postgresql_where=where)

"""Running the migrations, which alone make and change the schema."""

from pathlib import Path

from alembic import command
from alembic.config import Config
from alembic.runtime.migration import MigrationContext
from alembic.script import ScriptDirectory
from sqlalchemy import Connection

from fairdeal.errors import UnsafeToServe

from .database import Database

_PACKAGE = Path(__file__).parents[2]
_MIGRATING = int.from_bytes(b"fairdeal")  # PostgreSQL's advisory lock


def version(database: Database) -> str | None:
    """The database's schema version, or None. Raises UnsafeToServe if it is newer than this code."""
    if database.file and not database.file.exists():
        return None
    return database.read(_version)


def latest_version() -> str | None:
    return _scripts().get_current_head()


def migrate(database: Database) -> bool:
    """Whether there was anything to do. Of any number of callers at once, one does it."""
    if version(database) == latest_version():
        return False
    if database.file:
        database.file.touch(mode=0o600)
    with database.transaction() as connection:
        if not database.file:
            connection.exec_driver_sql(
                f"SET LOCAL lock_timeout = 0; SELECT pg_advisory_xact_lock({_MIGRATING})"
            )
        if _version(connection) == latest_version():
            return False
        config = Config(attributes={"connection": connection})
        config.set_main_option("script_location", _scripts().dir.replace("%", "%%"))
        command.upgrade(config, "head")
    return True


def _version(connection: Connection) -> str | None:
    found, *others = MigrationContext.configure(connection).get_current_heads() or [None]
    if others:
        raise UnsafeToServe("the database's schema has more than one version: alembic_version was changed")
    if found and found not in {script.revision for script in _scripts().walk_revisions()}:
        raise UnsafeToServe(
            f"the database's schema ({found}) is newer than this code ({latest_version()}); upgrade fairdeal"
        )
    return found


def _scripts() -> ScriptDirectory:
    shipped = _PACKAGE / "_migrations"  # in a wheel; an editable install has the checkout's
    return ScriptDirectory(shipped if shipped.exists() else _PACKAGE.parents[1] / "migrations")

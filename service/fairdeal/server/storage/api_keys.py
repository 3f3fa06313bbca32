"""API keys. Only their hashes are stored."""

from typing import Literal, NamedTuple

from sqlalchemy import Connection, insert, select, update

from . import tables
from .rows import Conflict

_keys = tables.api_keys.c

Role = Literal["dealer", "auditor", "admin"]


class ApiKeyRow(NamedTuple):
    id: str
    hash: str
    account: str
    role: Role
    created: int
    revoked: int | None


def by_hash(connection: Connection, key_hash: str) -> ApiKeyRow | None:
    row = connection.execute(select(tables.api_keys).where(_keys.hash == key_hash)).first()
    return ApiKeyRow._make(row) if row else None


def every(connection: Connection) -> list[ApiKeyRow]:
    query = select(tables.api_keys).order_by(_keys.created, _keys.id)
    return list(map(ApiKeyRow._make, connection.execute(query).all()))


def add(connection: Connection, rows: list[ApiKeyRow]) -> None:
    connection.execute(insert(tables.api_keys), [row._asdict() for row in rows])


def revoke(connection: Connection, key_id: str, time: int) -> None:
    """Raises Conflict if the key is already revoked."""
    revoking = update(tables.api_keys).where(_keys.id == key_id, _keys.revoked.is_(None)).values(revoked=time)
    if not connection.execute(revoking).rowcount:
        raise Conflict

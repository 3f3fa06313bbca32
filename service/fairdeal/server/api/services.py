"""The old name of worker.py, until every route has moved."""

from .worker import current_worker as services

__all__ = ["services"]

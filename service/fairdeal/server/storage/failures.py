"""The ways in which storage fails that the server tells apart. A caller of the API sees each as a 503."""

from fairdeal.errors import Unavailable, UnsafeToServe


class ConnectionLost(Unavailable):
    """The connection broke before anything could have been committed."""


class Rejected(Unavailable):
    """The database is working, and refused a statement. Nothing was committed."""


class DiskFailure(Unavailable):
    """A disk is full, or would not take a write."""


class DatabaseBehind(UnsafeToServe):
    """The database has lost something that the log once held."""

    def __init__(self, finding: str) -> None:
        super().__init__(
            f"{finding}. If it was restored from a backup, serving could deal a seed that is already public: "
            "put the right database back, or run `fairdeal recover`"
        )


class PrimaryChanged(UnsafeToServe):
    """PostgreSQL has failed over, and the new primary may lack writes that were answered."""

    def __init__(self, accepted: int, current: int) -> None:
        super().__init__(
            f"the database's primary has changed (timeline {accepted} to {current}), and no running node has "
            "confirmed that it was a synchronous standby. If you know that it holds every write, run "
            "`fairdeal recover --nothing-lost`; otherwise run `fairdeal recover`"
        )

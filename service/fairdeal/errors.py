"""What the service says no with. Each edge, HTTP or the terminal, translates these once."""


class Refusal(Exception):
    """The request is wrong, or not allowed now. Nothing has changed."""

    def __init__(self, status: int, code: str, detail: str) -> None:
        super().__init__(detail)
        self.status, self.code = status, code


class Unavailable(Exception):
    """The service cannot answer now. A write may or may not have happened, so retry it with its key."""

    code = "unavailable"


class Overloaded(Unavailable):
    code = "overloaded"


class Unfit(Unavailable):
    """The keys, the schema or the database are such that serving would be unsafe, until an operator acts."""

    code = "unfit_to_serve"

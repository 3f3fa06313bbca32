"""The two ways in which data can be bad: it cannot be read, or it reads and is wrong."""


class Unreadable(ValueError):
    """The data is not in the protocol's shape, so there is nothing to judge."""


class NotJson(Unreadable):
    """The data is not JSON at all."""


class Violation(Exception):
    """The data is in the protocol's shape, and breaks it."""


class BrokenRule(Violation):
    """An entry that the deal's rules refuse. `code` names the rule, and never changes."""

    def __init__(self, code: str, detail: str) -> None:
        super().__init__(detail)
        self.code = code


class NotNow(BrokenRule):
    """An entry that the rules refuse only because of the state that the deal is in."""

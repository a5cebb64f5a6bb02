"""The ways in which a check ends without a verdict of its own."""

from ..model.failure import Failure


class NotChecked(Exception):
    pass


class PartlyChecked(NotChecked):
    """It ran and saw nothing wrong, but could have missed the fault that it looks for."""


class NotApplicable(Exception):
    pass


class Blocked(Exception):
    """Something else is broken, and stands in the way."""

    def __init__(self, failure: Failure) -> None:
        super().__init__(failure.summary)
        self.failure = failure

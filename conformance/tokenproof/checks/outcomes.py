"""The ways in which a check ends without a verdict of its own."""

from ..report.model import Finding


class NotChecked(Exception):
    pass


class NotApplicable(Exception):
    pass


class Blocked(Exception):
    """Something else is broken, and stands in the way."""

    def __init__(self, finding: Finding) -> None:
        super().__init__(finding.summary)
        self.finding = finding

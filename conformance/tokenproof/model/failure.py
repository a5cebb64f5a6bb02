"""What a check ends with."""

from dataclasses import dataclass, field
from enum import Enum, auto
from typing import Literal

from .exchange import Exchange

Outcome = Literal["passed", "failed", "not checked", "not applicable"]


class Symptom(Enum):
    """Failures are joined into findings by their symptom, and by what their requests have in common."""

    NOT_COUNTED = auto()
    """A valid request got no count."""
    WRONG_COUNT = auto()
    """Counts do not meet a relation."""
    INEXACT = auto()
    """A count is not the one that the model's files, or the records, give."""
    NOT_REFUSED = auto()
    """A faulty request did not get its error's status."""
    CRASH = auto()
    """A request that may be refused got a 500, or no answer."""
    UNSTEADY = auto()
    """One request got two counts."""
    OTHER = auto()
    """Failures with the same `cause` are one finding."""


@dataclass(frozen=True)
class Mismatch:
    expected: str
    actual: str
    compared: tuple[str, ...]
    """The request that is off, last; before it, the one that it was compared with."""
    wanted: str = ""
    """What the count or the difference should have been, such as "at least 100"."""
    excess: int = 0
    """By how much it is over that, or under."""
    is_near: bool = False
    """A `like` that is off by less than half: what was added is counted, and once, but not exactly."""


@dataclass(eq=False)
class Failure:
    """One thing that one check saw go wrong."""

    rule: str
    """Empty if it is about the run, not about a rule."""
    summary: str
    expected: str = ""
    actual: str = ""
    exchanges: dict[str, Exchange] = field(default_factory=dict)
    """The evidence, by name."""
    detail: str = ""
    symptom: Symptom = Symptom.OTHER
    mismatch: Mismatch | None = None
    cause: str = ""
    """Names the mistake, where it is known. By default the summary does."""
    level: str = ""
    """Set where it is lower than the rule's."""
    also_breaks: str = ""
    model: str = ""
    route: str = ""
    """These are set where it is about one model or route, whichever check met it."""
    only: str = ""
    """`wording`, if the status was right."""
    blocks: bool = False
    """It keeps other checks from running, so it counts whichever rules are selected."""
    fatal: bool = False
    """The target did not answer, or the run itself is at fault: no level or known failure excuses it."""

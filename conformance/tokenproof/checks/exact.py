"""Where the checks meet exact counts."""

from typing import TYPE_CHECKING

from ..model.exchange import Exchange, Request
from ..model.failure import Failure
from ..model.model_id import ModelId
from ..model.report import Verified
from ..spec.relations import Relation
from .checker import Checker
from .endings import NotChecked
from .session import Session

NO_FILES = "exact counts need the model's files: --exact or --tokenizer"


def load(session: Session) -> None:
    """Before any request. Raises SetupError."""


def has_files(checker: Checker) -> bool:
    return False


def has_template(checker: Checker) -> bool:
    return False


def files_refuse(checker: Checker, request: Request) -> bool:
    """Whether the model's own template refuses the request."""
    return False


def files_count(checker: Checker, request: Request) -> bool:
    """Whether the model's files show that every correct server counts the request."""
    return False


def files_fail_too(checker: Checker, relation: Relation) -> bool:
    """Whether the counts of the model's own files do not meet the relation either."""
    return False


def compare(checker: Checker, exchanges: list[Exchange]) -> list[Failure]:
    """The counted requests of any case, against the model's files."""
    return []


def queue_corpus(checker: Checker) -> None:
    pass


def texts(checker: Checker) -> None:
    raise NotChecked(NO_FILES)


def chats(checker: Checker) -> None:
    raise NotChecked(NO_FILES)


def verified(session: Session) -> list[Verified]:
    """Sends nothing."""
    return [Verified(str(model)) for model in session.plan.models]

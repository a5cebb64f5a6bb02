"""The relations that a case can expect. Each knows the requests that it names, and its own test."""

from collections.abc import Mapping
from typing import Any, ClassVar

import msgspec

from ..model.failure import Mismatch
from ..schemas import Json
from ..text import excerpt, suggestion
from .api import Error, api
from .recipes import RecipeError

Counts = Mapping[str, int]


class Relation(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    needs_counts: ClassVar[bool] = True
    """Whether its requests are valid ones, which must be counted."""

    @property
    def names(self) -> list[str]:
        raise NotImplementedError

    def mismatch(self, counts: Counts) -> Mismatch | None:
        return None

    def _each(self, counts: Counts) -> str:
        return ", ".join(f"{name} = {counts[name]:,}" for name in dict.fromkeys(self.names))


class _OnAList(Relation, frozen=True):
    requests: list[str]

    @property
    def names(self) -> list[str]:
        return self.requests


class Accepted(_OnAList, frozen=True):
    pass


class NamesModel(_OnAList, frozen=True):
    pass


class Survives(_OnAList, frozen=True):
    needs_counts = False


class Equal(_OnAList, frozen=True):
    def mismatch(self, counts: Counts) -> Mismatch | None:
        first, *others = self.requests
        for other in others:
            if excess := counts[other] - counts[first]:
                return Mismatch("one count for all", self._each(counts), (first, other), excess=excess)
        return None


class Varies(_OnAList, frozen=True):
    def mismatch(self, counts: Counts) -> Mismatch | None:
        if len({counts[name] for name in self.requests}) > 1:
            return None
        return Mismatch("counts that are not all the same", self._each(counts), tuple(self.requests[:2]))


class Among(Relation, frozen=True):
    of: str
    others: list[str] = msgspec.field(name="in")

    @property
    def names(self) -> list[str]:
        return [self.of, *self.others]

    def mismatch(self, counts: Counts) -> Mismatch | None:
        if any(counts[name] == counts[self.of] for name in self.others):
            return None
        expected = f"{self.of} counts as {' or '.join(self.others)} does"
        excess = counts[self.of] - counts[self.others[0]]
        return Mismatch(expected, self._each(counts), (self.others[0], self.of), excess=excess)


class _Bounded(Relation, frozen=True, kw_only=True):
    exactly: int | None = None
    at_least: int | None = None
    at_most: int | None = None

    def _unmet_bound(self, value: int) -> tuple[str, int] | None:
        """The bound in words, and how far the value is past it."""
        if self.exactly is not None and value != self.exactly:
            return f"{self.exactly:,}", value - self.exactly
        if self.at_least is not None and value < self.at_least:
            return f"at least {self.at_least:,}", value - self.at_least
        if self.at_most is not None and value > self.at_most:
            return f"at most {self.at_most:,}", value - self.at_most
        return None


class Count(_Bounded, frozen=True):
    of: str

    @property
    def names(self) -> list[str]:
        return [self.of]

    def mismatch(self, counts: Counts) -> Mismatch | None:
        if not (unmet := self._unmet_bound(counts[self.of])):
            return None
        return Mismatch(f"{self.of} = {unmet[0]}", self._each(counts), (self.of,), *unmet)


class Adds(_Bounded, frozen=True):
    before: str = msgspec.field(name="from")
    after: str = msgspec.field(name="to")
    like: tuple[str, str] | None = None
    times: int = 1
    near_miss: str = ""

    @property
    def names(self) -> list[str]:
        return [self.before, self.after, *(self.like or ())]

    def mismatch(self, counts: Counts) -> Mismatch | None:
        added = counts[self.after] - counts[self.before]
        unmet, reason, is_near = self._unmet_bound(added), "", False
        if not unmet and self.like:
            start, end = self.like
            if added != (due := self.times * (counts[end] - counts[start])):
                unmet, is_near = (f"{due:,}", added - due), 2 * abs(added - due) < due
                reason = f", as {end} − {start}" if self.times == 1 else f", as {self.times:,} × ({end} − {start})"
        if not unmet:
            return None
        difference = f"{self.after} − {self.before}"
        actual = f"{difference} = {added:,}  ({self._each(counts)})"
        return Mismatch(f"{difference} = {unmet[0]}{reason}", actual, (self.before, self.after), *unmet, is_near)


class _OnAnError(Relation, frozen=True):
    needs_counts = False
    of: str
    error_names: str | list[str] = msgspec.field(name="as", default_factory=list)

    def __post_init__(self) -> None:
        if unknown := [name for name in self._listed() if name not in api().errors]:
            raise RecipeError(f"no error is called {excerpt(unknown[0])}: choose from {', '.join(api().errors)}")

    def _listed(self) -> list[str]:
        return [self.error_names] if isinstance(self.error_names, str) else self.error_names

    @property
    def names(self) -> list[str]:
        return [self.of]

    @property
    def errors(self) -> list[Error]:
        """Any of them is right."""
        return [api().errors[name] for name in self._listed()]


class Refused(_OnAnError, frozen=True):
    pass


class Shaped(_OnAnError, frozen=True):
    pass


RELATIONS: dict[str, type[Relation]] = {
    "accepted": Accepted,
    "equal": Equal,
    "varies": Varies,
    "among": Among,
    "count": Count,
    "adds": Adds,
    "names_model": NamesModel,
    "refused": Refused,
    "shaped": Shaped,
    "survives": Survives,
}


def read_relation(written: Json) -> Relation:
    ((kind, terms),) = written.items()
    if kind not in RELATIONS:
        raise RecipeError(f"no relation is called {excerpt(kind)}{suggestion(kind, list(RELATIONS))}")
    fields: Any = {"requests": terms} if isinstance(terms, list) else terms
    try:
        return msgspec.convert(fields, RELATIONS[kind])
    except msgspec.ValidationError as error:
        raise RecipeError(f"{kind}: {excerpt(str(error))}") from None

"""One mistake of the target, with every place where it showed."""

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property

from ...model.exchange import Request
from ...model.failure import Failure
from ...spec.cases import bundled_cases
from ...spec.features import RULES_OF_FEATURES, Features, features, narrowest
from ...spec.plan import Check, Plan
from ..checker import Checker
from ..template_limits import subject_of


@dataclass(eq=False)
class Sighting:
    """A failure, and the check that met it."""

    checker: Checker
    failure: Failure
    model: str

    @property
    def check(self) -> Check:
        return self.checker.check

    @property
    def place(self) -> tuple[str, str]:
        """The route and the model."""
        return self.request.route if self.failure.exchanges else self.check.endpoint, self.model

    @property
    def request(self) -> Request:
        """The one that is off."""
        mismatch, exchanges = self.failure.mismatch, self.failure.exchanges
        return exchanges[mismatch.compared[-1] if mismatch else next(iter(exchanges))].request

    @cached_property
    def features(self) -> Features:
        if self.compares_routes:
            return frozenset().union(*(features(exchange.request) for exchange in self.failure.exchanges.values()))
        return features(self.request) if self.failure.exchanges else frozenset()

    @property
    def compares_routes(self) -> bool:
        return len({exchange.request.route for exchange in self.failure.exchanges.values()}) > 1

    @cached_property
    def subject(self) -> Features:
        return subject_of(self.failure) if self.failure.exchanges else frozenset()

    @property
    def is_must(self) -> bool:
        rule = self.checker.session.plan.rules.get(self.failure.rule)
        return not self.failure.level and (rule is None or rule.level == "must")

    @property
    def is_variation(self) -> bool:
        """Whether its case repeats, in yet another form, what plainer cases check."""
        return bool({"generated", "variations"}.intersection(self.check.case.tags))


def plainest(sightings: Iterable[Sighting]) -> Sighting:
    """The one to show: a must before a should, a case of the failure's own rule, and then the simplest request."""

    def difficulty(sighting: Sighting) -> tuple[bool, bool, bool, int, int]:
        size = sighting.request.size if sighting.failure.exchanges else 0
        is_elsewhere = sighting.failure.rule != sighting.check.case.rule
        return not sighting.is_must, sighting.is_variation, is_elsewhere, len(sighting.features), size

    return min(sightings, key=difficulty)


def most_affected_rule(sightings: list[Sighting], trigger: Features) -> str:
    """The rule that is about the trigger, or else the one with the most and the largest share of its cases failing."""
    plain = [sighting for sighting in sightings if not sighting.is_variation] or sightings
    failed = Counter(rule for rule, _ in {(each.failure.rule, each.check.case.id) for each in plain})
    for feature in narrowest(trigger):
        if owners := [rule for rule in RULES_OF_FEATURES.get(feature, ()) if rule in failed]:
            return owners[0]
    cases = Counter(case.rule for case in bundled_cases() if "variations" not in case.tags)
    return max(sorted(failed), key=lambda rule: failed[rule] ** 2 / max(cases[rule], failed[rule], 8))


@dataclass(eq=False)
class Cause:
    lead: Sighting
    """The one that the finding shows."""
    sightings: list[Sighting]
    """Those that were judged, and failed."""
    waiting: list[Sighting] = field(default_factory=list)
    """Those that prove nothing of their own rule while this mistake stands."""
    headline: str = ""
    features: Features = frozenset()
    """What sets it off, where that is known."""
    is_everywhere: bool = False
    """Whether it spoils counts of every kind."""

    @classmethod
    def of(cls, sightings: list[Sighting]) -> Cause:
        lead = plainest(sightings)
        return cls(lead, sightings, headline=lead.failure.summary)

    @property
    def rule(self) -> str:
        return self.lead.failure.rule

    @property
    def models(self) -> set[str]:
        return {sighting.model for sighting in self.sightings}

    def name_the_rule(self, rule: str) -> None:
        """The mistake that made an exact count wrong falls under a narrower rule."""
        if rule in self.lead.checker.session.plan.selected:
            self.lead_with(replace(self.lead.failure, rule=rule, also_breaks=self.rule))

    def absorb(self, other: Cause) -> None:
        self.sightings += other.sightings
        self.waiting += other.waiting
        self.features |= other.features

    def lead_with(self, failure: Failure) -> None:
        """Shows this failure, which a further request brought, in place of the lead's."""
        self.lead = replace(self.lead, failure=failure)
        self.sightings.insert(0, self.lead)


def sightings_of(checkers: Iterable[Checker]) -> Iterator[Sighting]:
    for checker in checkers:
        models = {failure: example.model for example in checker.examples for failure in example.failures}
        for failure in checker.failures:
            yield Sighting(checker, failure, str(failure.model or models.get(failure, checker.model)))


def confined_to(sightings: list[Sighting], plan: Plan) -> list[str]:
    """The models on which it showed, if the same cases were also tried on others."""
    named = [each for each in sightings if each.check.model or each.failure.model]
    failing = dict.fromkeys(each.model for each in named)
    if any(each.failure.model or each.check.case.models != "some" for each in named):
        return list(failing) if len(failing) < len(plan.models) else []
    cases = {(each.check.case, each.check.endpoint) for each in named}
    tried = {str(check.model) for check in plan.checks if (check.case, check.endpoint) in cases}
    return list(failing) if tried - failing.keys() else []


def grouped(sightings: Iterable[Sighting], key: Callable[[Sighting], Hashable]) -> list[list[Sighting]]:
    groups: dict[Hashable, list[Sighting]] = defaultdict(list)
    for sighting in sightings:
        groups[key(sighting)].append(sighting)
    return list(groups.values())

"""One model's exact counts in one run: what each route is asked, and what its answers show."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from ..client.target import Pending
from ..exact.diagnosis import diagnose
from ..exact.mismatch import mismatch
from ..exact.questions import Cause, Question, RightCounts, Sample, exact_probes, framed_probes, questions
from ..exact.readings import Kind, Point, points
from ..exact.survey import Survey
from ..model.exchange import Exchange, Request
from ..model.failure import Failure
from ..routes import Route
from ..spec.api import matches
from ..spec.corpus import Probe
from .session import Session

if TYPE_CHECKING:  # a dataclass reads its annotations, which would set off a lazy import
    from ..exact.from_files import FileCounts

# A server that tokenizes one request at a time would keep small ones waiting behind a whole sweep, until they time out.
LARGE_BYTES, LARGE_AT_A_TIME = 16_000, 4


@dataclass(eq=False)
class ExactModel:
    session: Session
    right: RightCounts
    files: FileCounts | None
    """The same as `right`, where that comes from files."""
    points: list[Point]
    passed: set[Kind] = field(default_factory=set)
    failed: set[Kind] = field(default_factory=set)

    def queue(self, route: Route, kind: Kind) -> list[tuple[Question, Pending]]:
        def work() -> list[tuple[Question, Pending]]:
            asked = filter(self.right.knows, questions(self._probes(route, kind), route, str(self.right.model)))
            owed = [question for question in asked if self.is_owed(question.request)]
            large = [question for question in owed if question.request.size > LARGE_BYTES]
            queued: dict[Request, Pending] = {}
            for lane in range(LARGE_AT_A_TIME):
                requests = [question.request for question in large[lane::LARGE_AT_A_TIME]]
                queued |= zip(requests, self.session.target.queue_in_order(requests), strict=True)
            pending = [(each, queued.get(each.request) or self.session.target.queue(each.request)) for each in owed]
            if pending and (frame := pending[0][0].frame):
                self.session.target.queue(frame)
            return pending

        return self.session.once((self, "queued", route.name, kind), work)

    def is_owed(self, request: Request) -> bool:
        """Our counts take a developer message for a system message. Other servers hand it to the template as it is."""
        if "roles.developer" in self.session.plan.in_profile:
            return True
        return all(message["role"] != "developer" for message in (request.value or {}).get("messages") or ())

    def survey(self, route: Route, kind: Kind) -> Survey:
        def work() -> Survey:
            pending = self.queue(route, kind)
            self.session.target.flush()
            samples = [self._sample(question, each.result()) for question, each in pending]
            own_points = [point for point in self.points if kind in point.moves]
            return Survey(self.right, kind, own_points, list(filter(None, samples)))

        return self.session.once((self, "survey", route.name, kind), work)

    def uncounted(self, route: Route, kind: Kind) -> list[tuple[Question, Exchange]]:
        answered = ((question, pending.result()) for question, pending in self.queue(route, kind))
        return [(question, exchange) for question, exchange in answered if exchange.count is None]

    def mismatch(self, route: Route, kind: Kind) -> Failure | None:
        """What is wrong with the route's counts of the corpus."""

        def work() -> Failure | None:
            survey = self.survey(route, kind)
            if not survey.wrong:
                return None
            return self.failure(route, survey, self._shrunk(route, survey), *self._causes(route, kind))

        return self.session.once((self, "mismatch", route.name, kind), work)

    def _causes(self, route: Route, kind: Kind) -> tuple[list[Cause], bool]:
        """Those that fit, and whether enough counts speak for them."""

        def work() -> tuple[list[Cause], bool]:
            survey, main = self.survey(route, kind), self._main_route()
            elsewhere, is_sure = None, False
            if kind == "texts" and route is not main and self.survey(main, kind).wrong:
                elsewhere, is_sure = self._causes(main, kind)
            causes = diagnose(survey, elsewhere)
            return causes, len(survey.wrong) > 1 or (is_sure and causes is elsewhere)

        return self.session.once((self, "causes", route.name, kind), work)

    def failure(self, route: Route, survey: Survey, smallest: Sample, causes: list[Cause], is_sure: bool) -> Failure:
        self.failed.add(survey.kind)
        failure = mismatch(survey, smallest, causes, self.files, is_sure)
        failure.route = route.name
        if self.session.plan.profile.allows_estimates and not self.files:
            failure.level = "should"
        return failure

    def _probes(self, route: Route, kind: Kind) -> Iterable[Probe]:
        if kind == "chats":
            left_out = [f"{tag}/*" for tag in self.session.plan.profile.without_tags]
            left_out += [point.probe.id for point in points().values() if not self._has_point(point)]
            return [probe for probe in exact_probes(kind) if not matches(probe.id, left_out)]
        is_main = route is self._main_route()
        probes = exact_probes(kind) if "text" in route.takes else framed_probes(only_a_few=not is_main)
        if self.files and is_main and (self.files.loaded.layout or "text" in route.takes):
            return [*probes, *self.files.sweep]
        return probes

    def _main_route(self) -> Route:
        """One route is enough to show the tokenizer. On the others, a few texts show that it is the same one."""
        routes = [each for each in self.session.routes.values() if each.purpose == "counting"]
        working = [each for each in routes if self.session.smoke.counts(each, self.right.model)] or routes
        return next((each for each in working if "text" in each.takes), working[0])

    def _has_point(self, point: Point) -> bool:
        return any(point.name == own.name for own in self.points)

    def _sample(self, question: Question, exchange: Exchange) -> Sample | None:
        frame = self.session.target.ask(question.frame).count if question.frame else 0
        if exchange.count is None or frame is None:
            return None
        return Sample(question, exchange, exchange.count - frame)

    def _shrunk(self, route: Route, survey: Survey) -> Sample:
        """The smallest wrong sample. With files, a long text is halved for as long as one half is still wrong."""
        smallest = survey.wrong[0]
        text = (smallest.question.request.value or {}).get("text", "")
        while self.files and len(text) > 40:
            middle, quarter = len(text) // 2, len(text) // 4
            for part in text[:middle], text[middle:], text[quarter:-quarter]:
                question = Question("", route.request_for(str(self.right.model), part), wants_ids=bool(route.ids))
                sample = self._sample(question, self.session.target.ask(question.request))
                if sample and self.right.knows(question) and survey.misses(sample, survey.choices):
                    smallest, text = sample, part
                    break
            else:
                break
        return smallest

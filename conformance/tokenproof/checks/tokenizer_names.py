"""Says which tokenizer the target really uses for each model, and fails a provider's model that has another's."""

from dataclasses import dataclass

from ..client.target import Pending
from ..exact.fingerprints import Likeness, Shape, fingerprints, identify, origins, shape, texts
from ..model.exchange import Exchange
from ..model.failure import Symptom
from ..model.model_id import ModelId
from ..routes import NotOnRoute, Route
from .checker import Checker
from .endings import NotApplicable, NotChecked
from .session import Session

REMEDY = "If this build has that tokenizer on purpose, give its files with --tokenizer=ID=FOLDER."


@dataclass(frozen=True)
class _Sample:
    """One model's requests for the texts."""

    framed: bool
    pending: dict[str, Pending]

    def wait(self) -> dict[str, Exchange]:
        return {text_id: each.result() for text_id, each in self.pending.items()}

    def shape(self) -> Shape | None:
        """None unless every text has been counted. Does not wait, as the run may have been stopped."""
        answered = [each.outcome for each in self.pending.values() if isinstance(each.outcome, Exchange)]
        counts = [exchange.count for exchange in answered if exchange.count is not None]
        return shape(counts) if len(counts) == len(self.pending) else None

    def likeness(self) -> Likeness | None:
        seen = self.shape()
        return identify(seen, self.framed) if seen else None


def queue_texts(checker: Checker) -> None:
    session, route, model = checker.session, checker.route, checker.model
    if route.name != _best_route(session, model).name:
        raise NotOnRoute
    session.smoke.require(route, model)
    framed = "text" not in route.takes
    requests = {text_id: route.request_for(model, text) for text_id, text in texts(framed).items()}
    pending = {text_id: checker.target.queue(request) for text_id, request in requests.items()}
    _samples(session)[model] = _Sample(framed, pending)


def judge_name(checker: Checker) -> None:
    session, model = checker.session, checker.model
    sample = _samples(session)[model]
    exchanges, likeness = sample.wait(), sample.likeness()
    if not _is_judged(session, model):
        raise NotOnRoute  # the name is information, and neither a pass nor a gap
    if uncounted := [text_id for text_id, exchange in exchanges.items() if exchange.count is None]:
        raise NotChecked(f"the tokenizer cannot be named, as the text {uncounted[0]} got no count")
    if likeness and not likeness.tokenizers:
        raise NotApplicable("the counts are an estimate")  # other cases fail that
    if own := origins()[model].tokenizer:
        if likeness and own not in likeness.tokenizers:
            _fail_on_own_counts(checker, likeness, exchanges, sample.framed)
    elif likeness and _is_its_makers(model, likeness):
        return
    elif twin := _twin_of_another_maker(session, model, likeness):
        name = f"{likeness.words}, and " if likeness else "counts "
        _fail(checker, f"{model} {name}the same as another maker's model, {twin}", likeness, exchanges)
    elif likeness:
        _fail(checker, f"{model} {likeness.words}, which should not be its tokenizer", likeness, exchanges, "should")


def counts_like(session: Session, model: str) -> str:
    """Such as "counts like GPT-2, 55% over on this corpus". Empty if that is unknown, or its own. Sends nothing."""
    model = ModelId(model)
    sample = _samples(session).get(model)
    likeness = sample.likeness() if sample else None
    own = origins()[model].tokenizer if model in origins() else ""
    if likeness is None or own in likeness.tokenizers:
        return ""
    if not (own and likeness.total and _is_judged(session, model)):
        return likeness.words
    excess = likeness.total / sum(fingerprints()[own].bare) - 1
    share = f"{abs(excess):.0%}" if abs(excess) >= 0.01 else "less than 1%"
    return f"{likeness.words}, {share} {'over' if excess > 0 else 'under'} on this corpus"


def _samples(session: Session) -> dict[ModelId, _Sample]:
    return session.once("tokenizer samples", dict)


def _best_route(session: Session, model: ModelId) -> Route:
    routes = [route for route in session.plan.profile.routes if route.name in session.routes]
    routes.sort(key=lambda route: "text" not in route.takes)
    return next((route for route in routes if session.smoke.counts(route, model)), routes[0])


def _is_judged(session: Session, model: ModelId) -> bool:
    """Given files always win."""
    return model in origins() and not session.settings.exact and model not in session.settings.tokenizers


def _is_its_makers(model: ModelId, likeness: Likeness) -> bool:
    maker = origins()[model].maker
    return any(origin.maker == maker and origin.tokenizer in likeness.tokenizers for origin in origins().values())


def _twin_of_another_maker(session: Session, model: ModelId, likeness: Likeness | None) -> ModelId | None:
    """A model that counts as this one does: by its own vocabulary, or else on this target."""
    others = {other: origin for other, origin in origins().items() if origin.maker != origins()[model].maker}
    for other, origin in others.items():
        if likeness and origin.tokenizer in likeness.tokenizers:
            return other
    samples = _samples(session)
    for other in (other for other in others if other in samples):
        samples[other].wait()
        if samples[other].framed == samples[model].framed and samples[other].shape() == samples[model].shape():
            return other
    return None


def _fail_on_own_counts(checker: Checker, likeness: Likeness, exchanges: dict[str, Exchange], framed: bool) -> None:
    own, used = fingerprints()[origins()[checker.model].tokenizer], fingerprints()[likeness.tokenizers[0]]
    pairs = zip(own.framed, used.framed, strict=True) if framed else zip(own.bare, used.bare, strict=True)
    gaps = {text_id: wrong - right for text_id, (right, wrong) in zip(exchanges, pairs, strict=True)}
    worst = max(gaps, key=lambda text_id: abs(gaps[text_id]))
    count = exchanges[worst].count or 0
    checker.fail(
        f"{checker.model} {counts_like(checker.session, checker.model)}",
        f"{count - gaps[worst]} for {worst}, with {own.name}'s tokenizer",
        str(count),
        {worst: exchanges[worst]},
        detail=REMEDY,
        symptom=Symptom.INEXACT,
        model=checker.model,
        cause=likeness.words,
    )


def _fail(
    checker: Checker, summary: str, likeness: Likeness | None, exchanges: dict[str, Exchange], level: str = ""
) -> None:
    failure = checker.fail(
        summary,
        "the counts of its own tokenizer",
        f"the other's, on all {len(exchanges)} texts that tell tokenizers apart",
        dict(list(exchanges.items())[:1]),
        detail=REMEDY,
        symptom=Symptom.INEXACT,
        model=checker.model,
        cause=likeness.words if likeness else "models of different makers count alike",
    )
    failure.level = level or failure.level

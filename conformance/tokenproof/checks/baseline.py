"""The target against a baseline."""

import shlex
from dataclasses import dataclass
from pathlib import Path

from tokenproof_reference import LoadError

from ..errors import SetupError, as_setup_error
from ..model.exchange import Exchange
from ..model.model_id import ModelId
from ..regression.baseline import Baseline, read_baseline
from ..regression.comparison import Comparison
from ..regression.live import Live, NoAnswer, UnknownModel, ask_ahead, counting_models
from ..regression.local import Local
from ..regression.measuring import absent_optional_routes, ask_again
from ..regression.own_corpus import OwnCorpus, is_own, read_corpus
from ..regression.record import group_of
from ..regression.summary import summarise
from ..regression.wording import detail_lines
from ..settings import Settings
from ..text import counted, printable, some
from .checker import Checker
from .endings import NotChecked
from .session import Session


@dataclass
class _Compared:
    comparison: Comparison
    key: str = ""
    exchange: Exchange | None = None
    """Of the shortest built-in probe that changed. The user's own text stays out of reports, which are shared."""


def load(session: Session) -> None:
    """Before any request, so that a bad corpus stops the run at once. Raises SetupError."""
    if session.settings.baseline:
        _own_corpus(session)


def unchanged(checker: Checker) -> None:
    session, model = checker.session, checker.model
    accept = f"To accept the change: {_snapshot_command(session.plan.settings)}"
    if model not in _baseline(session).models:
        checker.fail(f"The baseline has no counts for {printable(model)}", detail=accept, model=model)
        return
    compared = _compared(checker)
    if isinstance(compared, NoAnswer):
        _fail_uncounted(checker, compared, accept)
    elif compared.comparison.differs:
        result = summarise(model, compared.comparison, _own_corpus(session))
        detail = "\n".join([*detail_lines(result), accept])
        failure = checker.fail(f"{result.model}: {result.headline}", detail=detail, model=model)
        if compared.exchange:
            old, new = (record.counts[compared.key] for record in (compared.comparison.old, compared.comparison.new))
            failure.expected = f"{old} for {compared.key}"
            failure.actual = f"{new}, with other token ids" if old == new else str(new)
            failure.exchanges = {"probe": compared.exchange}


def _fail_uncounted(checker: Checker, error: NoAnswer, accept: str) -> None:
    summary = f"{printable(checker.model)} is in the baseline, but is not counted"
    failure = checker.fail(summary, "a count", str(error), model=checker.model)
    if not error.exchange.request.private:
        failure.exchanges = {"probe": error.exchange}
    failure.fatal = error.exchange.answer.breakdown is not None or error.exchange.answer.status >= 500
    if isinstance(error, UnknownModel) and not checker.session.plan.settings.models:
        failure.detail = accept


def complete(checker: Checker) -> None:
    session = checker.session
    recorded = _baseline(session).models
    if checker.model not in recorded:
        raise NotChecked("the model is not in the baseline")
    compared = _compared(checker)
    if isinstance(compared, NoAnswer):
        raise NotChecked("the model is not counted")
    comparison = compared.comparison
    if comparison.gained:
        groups = some(list(dict.fromkeys(map(group_of, comparison.gained))))
        lacking = counted(len(comparison.gained), "count")
        raise NotChecked(f"the baseline lacks {lacking} ({groups}): a new snapshot adds them")
    if comparison.lost and not comparison.missing:
        routes = some(list(comparison.optional_routes))
        raise NotChecked(f"the baseline has counts of optional routes that the target lacks ({routes})")
    if unrecorded := [model for model in _listed(session) if model not in recorded]:
        raise NotChecked(f"the baseline lacks {printable(some(unrecorded))}: a snapshot with --model adds a model")


def _baseline(session: Session) -> Baseline:
    return session.once("baseline", lambda: read_baseline(Path(session.settings.baseline)))


def _own_corpus(session: Session) -> OwnCorpus:
    return session.once("own corpus", lambda: read_corpus(session.settings.corpus))


def _listed(session: Session) -> list[ModelId]:
    """The target's own models, unless the user has named some."""
    return [] if session.plan.settings.models else counting_models(session.target)


def _compared(checker: Checker) -> _Compared | NoAnswer:
    session, model = checker.session, checker.model
    if model not in session.plan.models:
        raise NotChecked(f"{printable(model)} is in the baseline, but not among the --model ids")

    def compare() -> _Compared | SetupError:
        try:
            return _compare(session, model)
        except SetupError as error:  # kept, so that the second check does not send everything again
            return error

    ask_ahead(session.target, session.plan.models)
    _listed(session)  # likewise before the user's own text is sent
    outcome = session.once(("baseline", model), compare)
    if isinstance(outcome, _Compared | NoAnswer):
        return outcome
    raise outcome


def _compare(session: Session, model: ModelId) -> _Compared:
    baseline, settings, live = _baseline(session), session.plan.settings, Live(session.target, model)
    old, (new, asked) = baseline.models[model], ask_again(baseline, live, _own_corpus(session), session.progress)
    if old.files and (model in settings.tokenizers or settings.exact):
        with as_setup_error(LoadError):
            new.files = Local(model, settings.tokenizers.get(model)).files.summary
    comparison = Comparison(old, new, optional_routes=absent_optional_routes(session.plan.profile.routes, live))
    if not comparison.shared:
        raise SetupError(f"the baseline shares no probe with the target: it was taken with --profile={old.profile}")
    built_in = [key for key in comparison.moved or comparison.other_ids if not is_own(key)]
    if not built_in:
        return _Compared(comparison)
    key = min(built_in, key=lambda key: asked[key].request.size)
    return _Compared(comparison, key, session.target.ask(asked[key].request))


def _snapshot_command(settings: Settings) -> str:
    words = ["tokenproof", "snapshot", f"--out={settings.baseline}"]
    if settings.config:
        words.append(f"--config={settings.config}")
    if settings.target:
        words.append(f"--target={settings.target}")
    if settings.profile != Settings.profile:
        words.append(f"--profile={settings.profile}")
    if settings.exact:
        words.append("--exact")
    words += [f"--model={model}" for model in settings.models]
    words += [f"--tokenizer={model}={source}" for model, source in settings.tokenizers.items()]
    words += [f"--corpus={path}" for path in settings.corpus]
    return shlex.join(words)

"""The target against a baseline."""

import shlex
from pathlib import Path

from ..client.evidence import evidence
from ..regression.baseline import Baseline, read_baseline
from ..regression.compare import ask_again
from ..regression.comparison import Comparison, group_of
from ..regression.live import Live, NoAnswer, counting_models
from ..regression.local import Local
from ..regression.own_corpus import own_probes
from ..regression.sides import Questions
from ..settings import Settings
from ..text import counted, printable, some
from .outcomes import NotChecked
from .session import Attempt


def unchanged(attempt: Attempt) -> None:
    accept = f"To accept the change: {_snapshot_command(attempt.session.plan.settings)}"
    if _baseline(attempt).record(attempt.model) is None:
        attempt.fail(f"the baseline has no counts for {attempt.model}", detail=accept)
        return
    try:
        comparison, asked = _compared(attempt)
    except NoAnswer as error:
        proof = [evidence(attempt.target, "probe", error.exchange)]
        fatal = bool(error.exchange.answer.failure) or error.exchange.answer.status == 503
        retired = error.exchange.answer.status in (400, 404) and not attempt.session.settings.models
        summary = f"{attempt.model} is in the baseline, but is not counted"
        attempt.fail(summary, "a count", proof[0].answer, proof, fatal=fatal, detail=accept * retired)
        return
    if not comparison.differs:
        return
    expected, actual, proof = "", "", []
    # The user's own text stays out of reports, which are shared.
    if shown := [key for key in comparison.moved if not key.startswith("your-")]:
        key = min(shown, key=lambda key: len(str(asked[key][0].input)))
        probe, endpoint = asked[key]
        expected, actual = (f"{record.counts[key]} for {key}" for record in (comparison.old, comparison.new))
        proof = [evidence(attempt.target, probe.id, attempt.target.ask(probe.request(endpoint, attempt.model)))]
    detail = "\n".join([*comparison.lines(), accept])
    attempt.fail(f"{attempt.model}: {comparison.headline()}", expected, actual, proof, detail=detail)


def complete(attempt: Attempt) -> None:
    if _baseline(attempt).record(attempt.model) is None:
        raise NotChecked("the model is not in the baseline")
    try:
        gained = _compared(attempt)[0].gained
    except NoAnswer:
        raise NotChecked("the model is not counted") from None
    if gained:
        groups = some(list(dict.fromkeys(map(group_of, gained))))
        raise NotChecked(f"the baseline lacks {counted(len(gained), 'count')} ({groups}): a new snapshot adds them")
    others = [] if attempt.session.settings.models else counting_models(attempt.target)
    if unrecorded := [model for model in others if _baseline(attempt).record(model) is None]:
        raise NotChecked(f"the baseline lacks {printable(some(unrecorded))}: a snapshot with --model adds a model")


def _baseline(attempt: Attempt) -> Baseline:
    baseline: Baseline = attempt.session.once(
        "baseline", lambda: read_baseline(Path(attempt.session.settings.baseline))
    )
    return baseline


def _compared(attempt: Attempt) -> tuple[Comparison, Questions]:
    session, model, baseline = attempt.session, attempt.model, _baseline(attempt)
    if model.lower() not in map(str.lower, session.plan.models):
        raise NotChecked(f"{model} is in the baseline, but not among the --model ids")

    def compare() -> tuple[Comparison, Questions]:
        own = session.once("own corpus", lambda: own_probes(session.settings.corpus))
        old, (new, asked) = baseline.record(model), ask_again(baseline, Live(attempt.target, model), own)
        assert old
        if old.files and attempt.oracle:
            new.files = Local(model, attempt.oracle.source).files.summary
        return Comparison(old, new), asked

    outcome: tuple[Comparison, Questions] = session.once(("baseline", model), compare)
    return outcome


def _snapshot_command(settings: Settings) -> str:
    words = ["tokenproof", "snapshot", f"--out={settings.baseline}"]
    single = {"config": settings.config, "target": settings.target}
    words += [f"--{name}={value}" for name, value in single.items() if value]
    words += [f"--model={model}" for model in settings.models] + ["--exact"] * settings.exact
    words += [f"--tokenizer={model}={source}" for model, source in settings.tokenizers.items()]
    return shlex.join(words + [f"--corpus={path}" for path in settings.corpus])

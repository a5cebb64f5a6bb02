"""Where the checks meet exact counts: those of the model's files if they are given, or else the recorded ones."""

from collections.abc import Mapping
from dataclasses import replace

from ..exact.mismatch import RULES
from ..exact.questions import Question, Sample
from ..exact.readings import Kind, open_points, stated_options
from ..exact.records import RecordedCounts, recorded_counts
from ..model.exchange import Exchange, Request
from ..model.failure import Failure, Symptom
from ..model.model_id import ModelId
from ..model.report import Verified
from ..routes import NotOnRoute, Route
from ..spec.relations import Relation
from ..text import counted, some
from .answers import what_it_got
from .checker import Checker
from .context_window import is_past_the_window
from .endings import Blocked, NotChecked, PartlyChecked
from .exact_choices import disagreements, doubt, note_choices
from .exact_model import ExactModel
from .session import Session
lazy from ..exact.from_files import FileCounts, load_files

NO_FILES = "exact counts need the model's files: --exact or --tokenizer"
_MAY_BE_REFUSED = {"last-assistant": "other"}
"""Under this choice, the requests that a correct server may refuse are open."""


def load(session: Session) -> None:
    """Before any request. Raises SetupError."""
    _models(session)


def _models(session: Session) -> dict[ModelId, ExactModel]:
    return session.once("exact models", lambda: _load_models(session))


def _load_models(session: Session) -> dict[ModelId, ExactModel]:
    settings = session.plan.settings
    files: Mapping[ModelId, FileCounts] = {}
    if settings.exact or settings.tokenizers:
        files = load_files(settings, session.plan.models)
    models = {}
    for model in session.plan.models:
        points = open_points(settings, model)
        if right := files.get(model) or recorded_counts(model):
            models[model] = ExactModel(session, right, files.get(model), points)
    return models


def _files(checker: Checker, request: Request | None = None) -> FileCounts | None:
    """Those of the check's model, or of the model that a request to a counting route names."""
    name = checker.model
    if request:
        if checker.target.routes[request.route].purpose != "counting" or not isinstance(request.model, str):
            return None
        name = ModelId(request.model)
    model = _models(checker.session).get(name)
    return model.files if model else None


def has_files(checker: Checker) -> bool:
    return _files(checker) is not None


def has_template(checker: Checker) -> bool:
    files = _files(checker)
    return files is not None and files.loaded.layout is not None


def files_refuse(checker: Checker, request: Request) -> bool:
    """Whether the model's own template refuses the request."""
    files = _files(checker, request)
    return files is not None and files.loaded.layout is not None and files.expect(Question("", request), {}) is None


def files_count(checker: Checker, request: Request) -> bool:
    """Whether the model's files show that every correct server counts the request."""
    files, question = _files(checker, request), Question("", request)
    return files is not None and files.knows(question) and not files.is_open(question, _MAY_BE_REFUSED)


def files_fail_too(checker: Checker, relation: Relation) -> bool:
    """Whether the counts of the model's own files do not meet the relation either."""
    counts = {}
    for name in relation.names:
        request = checker.exchanges[name].request
        files = _files(checker, request)
        if files is None or (expected := files.expect(Question("", request), {})) is None:
            return False
        counts[name] = expected.total
    return relation.mismatch(counts) is not None


def compare(checker: Checker, exchanges: list[Exchange]) -> list[Failure]:
    """The counted requests of any case, against the model's files."""
    if checker.check.case.property == "any_text_counts":  # libraries differ on the newest characters
        return []
    for exchange in exchanges:
        files = _files(checker, exchange.request)
        if files and (failure := _compare(_models(checker.session)[files.model], exchange)):
            return [failure]
    return []


def _compare(model: ExactModel, exchange: Exchange) -> Failure | None:
    assert model.files
    request, session = exchange.request, model.session
    if exchange.count is None or not model.files.flow({}).determines(request) or not model.is_owed(request):
        return None
    sample = Sample(Question("", request, wants_ids=exchange.ids is not None), exchange, exchange.count)
    usual = model.files.expect(sample.question, {})
    if usual is None or sample.fits(usual):
        return None
    route = session.target.routes[request.route]
    kind: Kind = "texts" if isinstance((request.value or {}).get("text"), str) else "chats"
    survey = model.survey(route, kind)
    if not survey.misses(sample, survey.choices):
        return None
    if known := _explanation(model, route, kind):
        return known
    if survey.allows(sample):
        return None
    # One count from beyond the corpus would fit some cause by chance, so none is sought.
    key = model, "beyond the corpus", route.name, kind
    return session.once(key, lambda: model.failure(route, survey, sample, causes=[], is_sure=False))


def _explanation(model: ExactModel, route: Route, kind: Kind) -> Failure | None:
    """What is wrong on the route. A wrong tokenizer makes chats wrong too, so it answers for them."""
    own = model.mismatch(route, kind)
    if kind == "texts" or (own and own.cause and own.rule == RULES["chats"]):
        return own
    working = (each for each in model.session.routes.values() if each.purpose == "counting")
    for each in (route, *working):
        of_texts = model.session.smoke.counts(each, model.right.model) and model.mismatch(each, "texts")
        if of_texts and (of_texts.also_breaks != "text.as-sent" or "text" not in each.takes):
            return of_texts
    return own


def queue_corpus(checker: Checker) -> None:
    kind: Kind = "texts" if checker.case.rule == RULES["texts"] else "chats"
    if kind == "chats" and "chat" not in checker.route.takes:
        raise NotOnRoute
    if model := _models(checker.session).get(checker.model):
        checker.session.smoke.require(checker.route, checker.model)
        if not _why_not(model, kind):
            model.queue(checker.route, kind)


def texts(checker: Checker) -> None:
    _judge(checker, "texts")


def chats(checker: Checker) -> None:
    _judge(checker, "chats")


def _why_not(model: ExactModel, kind: Kind) -> str:
    if kind == "chats" and model.files and model.files.loaded.layout is None:
        return f"only texts can be counted: {model.files.loaded.why_no_layout}"
    if kind == "chats" and not model.files and stated_options(model.session.settings, model.right.model):
        return f"with template_options, {NO_FILES}"
    return ""


def _judge(checker: Checker, kind: Kind) -> None:
    model, route = _models(checker.session).get(checker.model), checker.route
    if model is None:
        raise NotChecked(NO_FILES)
    if reason := _why_not(model, kind):
        raise NotChecked(reason)
    survey = model.survey(route, kind)
    refused = _judge_uncounted(checker, model, kind)
    if survey.wrong and (failure := _explanation(model, route, kind)):
        if failure.rule != checker.case.rule:
            raise Blocked(replace(failure, blocks=True))
        checker.failures.append(failure)
        return
    outdated = model.right.outdated(kind) if isinstance(model.right, RecordedCounts) else []
    if survey.samples:
        note_choices(checker.session, survey)
        if kind == "chats":
            checker.failures += disagreements(model, route)
    if unsure := doubt(survey):
        raise PartlyChecked(unsure)
    ending = PartlyChecked if survey.samples else NotChecked
    if outdated:
        raise ending(f"the recorded counts are older than {some(outdated, 2)}: run `tokenproof record`")
    if refused:
        raise ending(f"{counted(len(refused), 'request')} of the corpus got no count: {some(refused, 2)}")
    if not survey.samples:
        raise NotChecked(_why_not(model, "chats") if model.files and not has_template(checker) else NO_FILES)
    model.passed.add(kind)


def _judge_uncounted(checker: Checker, model: ExactModel, kind: Kind) -> list[str]:
    """The names of the probes that should have been counted. Other cases judge refusals; a crash is a failure here."""
    missing = [
        (question, exchange)
        for question, exchange in model.uncounted(checker.route, kind)
        if not (is_past_the_window(checker, exchange) or model.right.is_open(question, _MAY_BE_REFUSED))
    ]
    if crashes := [exchange for _, exchange in missing if exchange.answer.is_crash]:
        smallest = min(crashes, key=lambda exchange: exchange.request.size)
        got = what_it_got(checker.target, smallest)
        failure = Failure("errors.no-crash", f"A valid request {got}", "200 and a count", got, {"smallest": smallest})
        failure.symptom = Symptom.NOT_COUNTED
        checker.failures.append(failure)
    return [question.name for question, _ in missing]


def verified(session: Session) -> list[Verified]:
    """Sends nothing."""
    results = []
    for name in session.plan.models:
        result = Verified(str(name))
        if model := _models(session).get(name):
            shown_right = model.passed - model.failed
            result.tokenizer = model.right.by if "texts" in shown_right else ""
            result.template = model.right.by if "chats" in shown_right else ""
        results.append(result)
    return results

"""What a target chooses where the API leaves a choice: noted, and held against its other routes."""

from ..exact.readings import departures, points
from ..exact.survey import Survey
from ..model.failure import Failure, Symptom
from ..model.model_id import ModelId
from ..routes import Route
from ..text import some
from .exact_model import ExactModel
from .session import Session

PARITY = "parity.endpoints"


def note_choices(session: Session, survey: Survey) -> None:
    """One note a choice, which lists the models."""
    for point, reading in departures(survey.choices).items():
        says = points()[point].says[reading]
        models: list[ModelId] = session.once(("chosen", point, reading), list)
        if survey.right.model not in models:
            session.notes.pop(_sentence(says, models), None)
            models.append(survey.right.model)
            session.note(_sentence(says, models))


def _sentence(says: str, models: list[ModelId]) -> str:
    return f"{says[0].upper()}{says[1:]}, which the API allows ({some(models, 12)})."


def doubt(survey: Survey) -> str:
    """Why the counts cannot be vouched for, if a choice moves every chat just as a mistaken constant would.

    Taking tokens off is common and passes, unless the chats that might tell the two apart are left open.
    """
    leaves_some_open = any(point.skips(survey.choices[point.name]) for point in survey.points)
    for point in survey.points:
        added = survey.constant_of(point)
        if added > 0 or (added and leaves_some_open):
            reading = survey.choices[point.name]
            stated = f'readings: {{"{survey.right.model}": {{{point.name}: {reading}}}}}'
            return (
                f"every chat counts {abs(added):,} {'more' if added > 0 else 'fewer'} than by default. That is right "
                f"if {point.says[reading]}, but a mistake could look the same. To confirm it, set {stated}"
            )
    return ""


def disagreements(model: ExactModel, route: Route) -> list[Failure]:
    """Where the route chooses otherwise than the first one that takes chats. Either choice alone is right."""
    session = model.session
    routes = (each for each in session.routes.values() if each.purpose == "counting" and "chat" in each.takes)
    first = next(each for each in routes if session.smoke.counts(each, model.right.model))
    if first is route or PARITY not in session.plan.in_profile or model.survey(first, "chats").wrong:
        return []
    one, other = model.survey(first, "chats"), model.survey(route, "chats")
    failures = []
    for point in one.points:
        readings = one.choices[point.name], other.choices[point.name]
        before, after = one.by_name.get(point.probe.id), other.by_name.get(point.probe.id)
        if readings[0] == readings[1] or (point.by_format and first.format != route.format):
            continue
        if before and after and before.count != after.count:
            summary = (
                f"Two routes count one conversation differently: on {first.path} {point.says[readings[0]]}; "
                f"on {route.path} {point.says[readings[1]]}"
            )
            actual = f"{before.count:,} on {first.path}, {after.count:,} on {route.path}"
            exchanges = {first.name: before.exchange, route.name: after.exchange}
            failure = Failure(PARITY, summary, "one count on both routes", actual, exchanges, symptom=Symptom.INEXACT)
            failure.cause, failure.model = f"two routes differ on {point.name}", model.right.model
            failure.detail = "The API allows either, but a client that counts on one route is misled about the other."
            failures.append(failure)
    return failures

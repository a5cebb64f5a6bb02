"""When a relation fails because the model's own template makes it void, not because the server is wrong."""

from collections.abc import Callable
from typing import Any

from ..http.exchange import Exchange
from ..schemas import Json
from ..spec.api import matches
from ..spec.trial import Relation
from .relations import mismatch
from .session import Attempt


def _calls(body: Json) -> list[Any]:
    messages = body.get("messages") or ()
    blocks = (block for m in messages if isinstance(m.get("content"), list) for block in m["content"])
    return [*filter(None, (m.get("tool_calls") for m in messages)), *(b for b in blocks if b["type"] == "tool_use")]


# Other rules' cases grow tools and calls too. Declaring one of these void covers them.
_SUBJECTS: dict[str, Callable[[Json], Any]] = {
    "tools.definitions": lambda body: body.get("tools"),
    "tools.history": _calls,
}


def why_void(attempt: Attempt, relation: Relation, exchanges: dict[str, Exchange]) -> str:
    requests = {name: exchanges[name].request for name in relation.names}
    if attempt.oracle and (expected := attempt.oracle.counts(requests)):
        return "the model's own files do not count this" if mismatch(relation, expected) else ""
    if reason := attempt.case.void_for.get(attempt.model):
        return reason
    first, *others = (request.value or {} for request in list(requests.values())[:2])
    for rule, subject in _SUBJECTS.items():
        if (reason := declared_void(attempt, rule)) and any(subject(other) != subject(first) for other in others):
            return reason
    return ""


def declared_void(attempt: Attempt, rule: str, case: str = "") -> str:
    for entry in attempt.session.settings.not_applicable:
        subjects = {"rule": rule, "case": case, "model": attempt.model}
        if all(matches(name, [entry[key], f"{entry[key]}/*"]) for key, name in subjects.items() if key in entry):
            return f"declared: {entry['reason']}"
    return ""

"""The corpus against the model's own files."""

from typing import TYPE_CHECKING

from ..http.evidence import evidence
from .outcomes import Blocked, NotChecked
from .session import Attempt

if TYPE_CHECKING:
    from ..exact.oracle import Oracle

NO_FILES = "exact counts need the model's files: --exact or --tokenizer"


def texts(attempt: Attempt) -> None:
    oracle = _oracle(attempt, needs_template=attempt.check.endpoint != "tokenize")
    # On count_tokens a text stands in a chat, so a wrong layout would pass for a wrong tokenizer.
    if attempt.check.endpoint != "tokenize" and (layout := oracle.mismatch(attempt.check.endpoint, "chats")):
        raise Blocked(layout)
    _compare(attempt, oracle, "texts")


def chats(attempt: Attempt) -> None:
    oracle = _oracle(attempt, needs_template=True)
    _compare(attempt, oracle, "chats")
    if not attempt.findings:
        own = ", ".join(f"{point}: {name}" for point, name in oracle.unusual_readings(attempt.check.endpoint).items())
        usual = "readings of the open points: the reference's, where no other is named"
        attempt.notes += [usual, *[f"readings of {attempt.model} on {attempt.check.endpoint}: {own}"] * bool(own)]


def _oracle(attempt: Attempt, needs_template: bool) -> "Oracle":
    if attempt.oracle is None:
        raise NotChecked(NO_FILES)
    if needs_template and attempt.oracle.model.layout is None:
        raise NotChecked("the model's files hold no chat template")
    attempt.session.gate.require(attempt.check.endpoint, attempt.model)
    return attempt.oracle


def _compare(attempt: Attempt, oracle: "Oracle", kind: str) -> None:
    endpoint = attempt.check.endpoint
    if finding := oracle.mismatch(endpoint, kind):
        attempt.findings.append(finding)
    for name, exchange in oracle.survey(endpoint).samples[kind].items():
        if exchange.count is None and oracle.determines(exchange.request):
            proof = [evidence(attempt.target, name, exchange)]
            attempt.fail(
                "a request that the model's files count is not counted", "200 and a count", proof[0].answer, proof
            )
            return

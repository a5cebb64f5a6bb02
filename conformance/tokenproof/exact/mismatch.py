"""Says what is wrong with a target's counts: the cause where it is known, and the smallest request that shows it."""

from ..model.failure import Failure, Symptom
from ..spec import features
from ..text import counted, excerpt, first_difference, printable, some
from .diagnosis import ESTIMATE
from .questions import FRAMED, Cause, Expected, Sample
from .survey import Survey
lazy from .from_files import FileCounts

RULES = {"texts": "count.own-tokenizer", "chats": "count.own-template"}
_NO_KNOWN_CAUSE = {
    "texts": "Texts{holding} are not counted as the model's tokenizer counts them",
    "chats": "Chats{holding} are not counted as the model's template lays them out",
}
_OTHER_IDS = "The counts are right, but the token ids are not those of the model's files"
_TOKENS_BEFORE, _TOKENS_AFTER = 8, 12


def mismatch(survey: Survey, smallest: Sample, causes: list[Cause], files: FileCounts | None, is_sure: bool) -> Failure:
    """Unless `is_sure`, the causes fit too few counts to be named as such."""
    expected = survey.right.expect(smallest.question, survey.choices) or survey.right.expect(smallest.question, {})
    assert expected and smallest.exchange.count is not None
    due = smallest.exchange.count - smallest.count + expected.total
    failure = Failure(
        RULES[survey.kind],
        _without_a_cause(survey) if expected.total != smallest.count else _OTHER_IDS,
        f"{due:,}",
        f"{smallest.exchange.count:,}",
        {"smallest": smallest.exchange},
        symptom=Symptom.INEXACT,
        model=survey.right.model,
    )
    lines: list[str] = []
    either = printable(", or ".join(cause.says for cause in causes))
    if causes and is_sure:
        failure.summary = either[0].upper() + either[1:]
        failure.cause = ", or ".join(cause.name or cause.says for cause in causes)
        if len({cause.also_breaks for cause in causes}) == 1:
            failure.also_breaks = causes[0].also_breaks
        if failure.cause == ESTIMATE:
            failure.rule = "count.own-tokenizer"
        lines += dict.fromkeys(cause.advice for cause in causes if cause.advice)
    elif causes:
        lines.append(f"One count is too little to tell the cause. It would fit that {either}.")
    lines += _extent(survey, smallest)
    if files and expected.ids is not None and smallest.exchange.ids is not None:
        lines += _parting(files, expected, smallest.exchange.ids)
    elif files and survey.kind == "chats":
        choices = survey.choices if survey.right.expect(smallest.question, survey.choices) else {}
        prompt = "".join(text for text, _ in files.flow(choices).lay_out(smallest.question.request)[1])
        lines += ["Its prompt should be:", f"  {excerpt(prompt, 1500)}"]
    failure.detail = "\n".join([*lines, survey.right.origin()])
    return failure


def _without_a_cause(survey: Survey) -> str:
    """Names what all the wrong requests hold, if most of those that hold it are wrong, and some others are right."""
    held = {sample.question.name: features.features(sample.exchange.request) for sample in survey.samples}
    wrong = [held[sample.question.name] for sample in survey.wrong]
    shared = frozenset.intersection(*wrong) if len(wrong) > 2 else frozenset()
    holders = {feature: sum(feature in each for each in held.values()) for feature in features.narrowest(shared)[::-1]}
    fewest = min(holders, key=holders.__getitem__, default="")
    is_the_trigger = fewest and holders[fewest] < min(1.5 * len(wrong), len(held))
    return _NO_KNOWN_CAUSE[survey.kind].format(holding=f" with {fewest}" if is_the_trigger else "")


def _extent(survey: Survey, smallest: Sample) -> list[str]:
    lines = []
    if names := [sample.question.name.removeprefix(f"{FRAMED}/") for sample in survey.wrong]:
        total = counted(len(survey.samples), survey.kind.removesuffix("s"))
        lines.append(f"Wrong on {len(names)} of {total} ({some(names)}). The request shown is the smallest.")
    if smallest.question.frame:
        base = (smallest.exchange.count or 0) - smallest.count
        lines.append(f"This route takes no bare text, so the text is in a turn that counts {base:,} without it.")
    return lines


def _parting(files: FileCounts, expected: Expected, given: list[int]) -> list[str]:
    right = expected.ids or []
    if not all(type(token) is int for token in given):
        return ["The token ids in the reply are not all integers."]
    if given == right:
        return [f"The reply has the right {len(right):,} token ids, but another count."]
    at = first_difference(right, given)

    def following(ids: list[int]) -> str:
        if not (shown := ids[at : at + _TOKENS_AFTER]):
            return "(the end)"
        return f'"{excerpt(files.loaded.decode(shown))}"  ids {" ".join(map(str, shown))}'

    before = excerpt(files.loaded.decode(right[max(0, at - _TOKENS_BEFORE) : at]))
    return [
        f'The prompts part at token {at + 1:,}, after "{before}":' if at else "The prompts part at the first token:",
        f"  should be  {following(right)}",
        f"  is         {following(given)}",
    ]

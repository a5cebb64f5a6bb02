"""Finds the known causes that explain all of a target's counts, the right ones too."""

from collections.abc import Callable, Iterator
from functools import partial
from itertools import islice

from .questions import FRAMED, Cause, Expect, Expected, Question
from .readings import Choices
from .survey import Survey

ESTIMATE = "the count is an estimate"
_ANAGRAMS = [
    ("anagrams/in-order", "anagrams/scrambled"),
    (f"{FRAMED}/anagrams/in-order", f"{FRAMED}/anagrams/scrambled"),
    ("plain/in-order", "plain/scrambled"),
]
_SMALLEST_CAP = 256


def diagnose(survey: Survey, elsewhere: list[Cause] | None = None) -> list[Cause]:
    """`elsewhere` is what a fuller survey of another route found, if that went wrong too. It is tried first."""
    if _is_estimate(survey):
        says = f"{ESTIMATE}: it stays the same when the letters of a sentence are shuffled"
        return [Cause(says, survey.right.expect, "count.own-tokenizer", ESTIMATE)]
    if elsewhere is not None and all(_explains(cause.expect, survey) for cause in elsewhere):
        return elsewhere
    fitting: dict[str, Cause] = {}
    for cause in survey.right.causes(survey.kind):
        if cause.says not in fitting and _explains(cause.expect, survey):
            fitting[cause.says] = cause
    # Under two choices, one constant is two different figures, so only the first is given.
    arithmetic = (cause for cause in _arithmetic(survey) if _explains(cause.expect, survey))
    return [*fitting.values(), *islice(arithmetic, 1)]


def _is_estimate(survey: Survey) -> bool:
    for names in _ANAGRAMS:
        pair = [survey.by_name[name] for name in names if name in survey.by_name]
        expected = [survey.right.expect(sample.question, survey.choices) for sample in pair]
        if len({sample.count for sample in pair}) < len({each.total for each in expected if each}):
            # A cap or padding also gives both one count, but that is then the highest or the lowest.
            others = {sample.count for sample in survey.samples}
            return min(others) < pair[0].count < max(others)
    return False


def _explains(expect: Expect, survey: Survey) -> bool:
    first = survey.wrong[0].question
    if expect(first, survey.choices) == survey.right.expect(first, survey.choices) and not _hides_choices(survey):
        return False
    # The mistake may have hidden the target's choices, so they are also sought anew.
    for choices in (survey.choices, survey.choices_under(expect)):
        samples = (*survey.wrong, *survey.samples)
        if choices is not None and not any(survey.misses(sample, choices, expect) for sample in samples):
            return any(expect(s.question, choices) != survey.right.expect(s.question, choices) for s in samples)
    return False


def _hides_choices(survey: Survey) -> bool:
    return any(survey.choices[point.name] != point.first for point in survey.points)


def _arithmetic(survey: Survey) -> Iterator[Cause]:
    def changed(change: Callable[[int], int]) -> Expect:
        return partial(_with_change, survey.right.expect, change)

    if any(sample.question.frame for sample in survey.samples):  # differences show none of these
        return
    noun, also_breaks = ("text", "text.as-sent") if survey.kind == "texts" else ("chat", "")
    for offset in _offsets(survey):
        says = f"every {noun} counts {abs(offset):,} too {'many' if offset > 0 else 'few'}"
        name = f"a constant is {'added to' if offset > 0 else 'taken off'} every {noun}"
        advice = _ADDED_TOKENS[noun] if offset in (1, 2) else ""
        for when_empty in (offset, 0):  # many servers answer the empty text before they count
            yield Cause(says, changed(partial(_shifted, offset, when_empty)), also_breaks, name, advice)
    counts = [sample.count for sample in survey.wrong]
    if len(counts) > 1 or counts[0] >= _SMALLEST_CAP:  # one small count would fit any cap or padding
        says = f"counts stop at {max(counts):,}: the input is truncated"
        yield Cause(says, changed(partial(min, max(counts))), "count.whole", "the input is truncated")
        says = f"no count is below {min(counts):,}: the input is padded"
        yield Cause(says, changed(partial(max, min(counts))), name="the input is padded")
    yield from _shifted_ids(survey)


_ADDED_TOKENS = {
    "text": "Look for a begin or end token that the tokenizer adds (add_special_tokens).",
    "chat": "Look for a begin token added twice, by the template and by the tokenizer, or for an end token.",
}


def _offsets(survey: Survey) -> list[int]:
    """How far the smallest wrong count is off, under each reading of the first point: that one moves every chat."""
    sample = survey.wrong[0]
    readings = [{point.name: reading} for point in survey.points[:1] for reading in point.readings]
    expected = (survey.right.expect(sample.question, survey.choices | reading) for reading in [*readings, {}])
    offsets = [sample.count - each.total for each in expected if each]
    return [offset for offset in dict.fromkeys([*offsets, 1]) if offset]


def _shifted(offset: int, when_empty: int, count: int) -> int:
    return count + offset if count else when_empty


def _with_change(expect: Expect, change: Callable[[int], int], question: Question, choices: Choices) -> Expected | None:
    expected = expect(question, choices)
    if expected is None or change(expected.total) == expected.total:
        return expected
    return Expected(change(expected.total))


def _shifted_ids(survey: Survey) -> Iterator[Cause]:
    sample = survey.wrong[0]
    expected, actual = survey.right.expect(sample.question, survey.choices), sample.exchange.ids
    if not (expected and expected.ids and actual and type(actual[0]) is int):
        return
    shift = actual[0] - expected.ids[0]

    def expect(question: Question, choices: Choices) -> Expected | None:
        right = survey.right.expect(question, choices)
        return right and Expected(right.total, right.ids and [token + shift for token in right.ids])

    says = f"every token id is {abs(shift):,} too {'high' if shift > 0 else 'low'}"
    yield Cause(says, expect, "count.own-tokenizer", "the token ids are shifted")

"""Names a tokenizer, or an estimate, from its counts of a few short texts."""

import json
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cache

import msgspec

from ..model.model_id import ModelId
from ..schemas import CASES
from ..spec.corpus import corpus
from ..yaml_files import read_yaml

Shape = tuple[int, ...]
"""Counts less the first of them. A begin token or a template adds the same to each, and so leaves this unchanged."""

_FOLDER = CASES / "fingerprints"
_MEASURES: dict[str, Callable[[str], int]] = {
    "characters": len,
    "bytes": lambda text: len(text.encode()),
    "words": lambda text: len(text.split()),
    "UTF-16 units": lambda text: len(text.encode("utf-16-le")) // 2,
    "characters of JSON": lambda text: len(json.dumps(text, ensure_ascii=False)),
    "bytes of JSON": lambda text: len(json.dumps(text, ensure_ascii=False).encode()),
    "characters of escaped JSON": lambda text: len(json.dumps(text)),
    "UTF-16 units of JSON": lambda text: len(json.dumps(text, ensure_ascii=False).encode("utf-16-le")) // 2,
}


class Fingerprint(msgspec.Struct, frozen=True):
    name: str
    source: str
    counted_by: str
    bare: list[int]
    framed: list[int]


class Origin(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """Of one of the provider's models."""

    maker: str
    tokenizer: str = ""
    """Empty if we lack its vocabulary."""


class _About(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    texts: list[str]
    frame: str
    models: dict[str, Origin]


@dataclass(frozen=True)
class Likeness:
    """What a model's counts were seen to follow."""

    words: str
    """Such as "counts like GPT-2"."""
    total: int | None
    """What that gives for all the texts, bare."""
    tokenizers: tuple[str, ...] = ()
    """Several, where they count alike. None for an estimate."""


@cache
def _about() -> _About:
    return msgspec.convert(read_yaml(_FOLDER / "about.yaml").value, _About)


@cache
def fingerprints() -> dict[str, Fingerprint]:
    known = msgspec.json.decode((_FOLDER / "counts.json").read_bytes(), type=list[Fingerprint])
    return {fingerprint.name: fingerprint for fingerprint in known}


@cache
def origins() -> dict[ModelId, Origin]:
    return {ModelId(model): origin for model, origin in _about().models.items()}


@cache
def texts(framed: bool) -> dict[str, str]:
    """By their ids in the corpus. `framed` is for a route that takes no bare text."""
    by_id = {probe.id: probe.input for probe in corpus("texts")}
    frame = _about().frame if framed else "{text}"
    return {text_id: frame.format(text=by_id[text_id]) for text_id in _about().texts}


def shape(counts: Sequence[int]) -> Shape:
    return tuple(count - counts[0] for count in counts)


@cache
def identify(seen: Shape, framed: bool) -> Likeness | None:
    """Only what fits every count is named, never the nearest."""
    alike = [known for known in fingerprints().values() if shape(known.framed if framed else known.bare) == seen]
    if not alike:
        return _estimate(seen, framed)
    names = tuple(known.name for known in alike)
    also = f" (as does {' and '.join(names[1:])})" if names[1:] else ""
    return Likeness(f"counts like {names[0]}{also}", sum(alike[0].bare), names)


def _estimate(seen: Shape, framed: bool) -> Likeness | None:
    if not any(seen):
        return Likeness("gives every text the same count", None)
    sizes = {unit: [measure(text) for text in texts(framed).values()] for unit, measure in _MEASURES.items()}
    for formula, rate in _rates():
        for unit, measure in _MEASURES.items():
            if _is_rounded_multiple(seen, sizes[unit], rate):
                total = round(rate * sum(map(measure, texts(framed=False).values())))
                return Likeness(f"counts {unit}{formula}: an estimate", total)
    return None


@cache
def _rates() -> list[tuple[str, Fraction]]:
    """Tokens for each character or word, the roundest first."""
    rates = [("", Fraction(1)), *((f" / {whole}", Fraction(1, whole)) for whole in range(2, 9))]
    rates += [(" × 2", Fraction(2)), (" × 4 / 3", Fraction(4, 3))]
    rates += [(f" / {tenths / 10}", Fraction(10, tenths)) for tenths in range(15, 60) if tenths % 10]
    rates += [(f" × {tenths / 10}", Fraction(tenths, 10)) for tenths in range(3, 20) if tenths % 10]
    return rates + [(f" × {hundredths / 100}", Fraction(hundredths, 100)) for hundredths in range(20, 150)]


def _is_rounded_multiple(counts: Shape, sizes: list[int], rate: Fraction) -> bool:
    """However it rounds, and whatever constant it adds, the errors are less than one token apart.

    Where halves occur they can be just one token apart, since Python rounds them now up and now down.
    """
    errors = [count * rate.denominator - size * rate.numerator for count, size in zip(counts, sizes, strict=True)]
    spread, has_halves = max(errors) - min(errors), rate.denominator % 2 == 0
    return spread < rate.denominator or (has_halves and spread == rate.denominator)

"""The smallest input on which two sides differ."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any, TypeVar

from ..model.exchange import encode
from ..spec.corpus import Probe
from ..text import excerpt
from .baseline import Count
from .local import Local
from .sides import Side

MAX_TRIES = 250
S = TypeVar("S", str, list[Any])


def _shrunk(items: S, differs: Callable[[S], bool]) -> S:
    """Drops ever smaller stretches for as long as the sides still differ."""
    size = max(1, len(items) // 2)
    while size:
        at = 0
        while at < len(items):
            if differs(candidate := items[:at] + items[at + size :]):
                items = candidate
            else:
                at += size
        size = min(size // 2, max(1, len(items) // 2))
    return items


def witness(old: Side, new: Side, probe: Probe, endpoint: str) -> list[str]:
    tries = 0

    def counts(value: Any) -> list[Count | None]:
        return [side.counts([replace(probe, input=value).request(endpoint, side.model)])[0] for side in (old, new)]

    def differs(value: Any) -> bool:
        nonlocal tries
        if (tries := tries + 1) > MAX_TRIES:
            return False
        before, after = counts(value)
        return before != after and (type(before), type(after)) == kinds

    smallest = probe.input
    kinds = tuple(map(type, counts(smallest)))
    if isinstance(smallest, str):
        smallest = _shrunk(smallest, differs)
    else:
        body = dict(smallest)
        for key in ("tools", "messages"):
            if isinstance(body.get(key), list):
                body[key] = _shrunk(body[key], lambda kept, key=key: differs(body | {key: kept}))  # type: ignore[misc]
        smallest = {key: value for key, value in body.items() if value}
    lines = [f"smallest input that differs, on {endpoint}: {excerpt(encode(smallest).decode(), 600)}"]
    for label, side, count in zip(("old", "new"), (old, new), counts(smallest), strict=True):
        lines.append(f"  {label}: {count}  {_view(side, replace(probe, input=smallest), endpoint, old, new)}".rstrip())
    return lines


def _view(side: Side, probe: Probe, endpoint: str, *both: Side) -> str:
    """The split of a text, or the prompt of a chat around where the two part."""
    if not isinstance(side, Local):
        return ""
    prompts = [each.prompt(probe.request(endpoint, each.model)) for each in both if isinstance(each, Local)]
    own = side.prompt(probe.request(endpoint, side.model))
    if own == probe.input or (len(prompts) == 2 and prompts[0] == prompts[1]):
        return excerpt(" ".join(map(side.files.readable, side.loaded.vocabulary.split(own))), 400)
    start = max(0, _common_length(prompts) - 120) if len(prompts) == 2 else 0
    return f"{'…' * bool(start)}{excerpt(own[start:], 500)}"


def _common_length(texts: Sequence[str]) -> int:
    return next((at for at, pair in enumerate(zip(*texts, strict=False)) if pair[0] != pair[1]), min(map(len, texts)))

"""Says in one line what kind of change a comparison shows."""

from collections import defaultdict
from functools import cache
from math import gcd

from ..exact.model_files import SETTINGS, TEMPLATE
from ..exact.sweep import DERIVED, SWEEP
from ..spec.corpus import about, corpus
from ..text import counted, some
from .comparison import Comparison
from .own_corpus import OWN_REQUESTS, OWN_TEXTS
from .record import group_of, key_for, route_of

MANY = 20  # counts; fewer may share a divisor by chance
SEAM = 3  # tokens; how much a text's ends may gain or lose by merging with the template's text
_PLAIN_NAMES = {DERIVED: "single tokens", SWEEP: "single tokens", OWN_TEXTS: "your texts"}


@cache
def chat_groups() -> set[str]:
    return {group_of(probe.id) for probe in corpus("chats")}


def headline(comparison: Comparison) -> str:
    compared = counted(len(comparison.shared), "count")
    if comparison.moved:
        return f"{len(comparison.moved):,} of {compared} moved: {_causes(comparison)}"
    if comparison.other_ids:
        changed = counted(len(comparison.other_ids), "probe")
        return f"the token ids of {changed} changed, though no count moved: {_causes(comparison)}"
    if parts := [part for part in comparison.changed_parts if part != TEMPLATE]:
        if set(parts) <= set(SETTINGS):
            return f"the tokenizer changed ({', '.join(parts)}), which moves counts on a server that applies that"
        return f"the tokenizer changed ({', '.join(parts)}), though no probe's count moved"
    if comparison.prompts_differ:
        return f"prompts changed, though no probe's count moved: {_causes(comparison)}"
    if comparison.missing:
        missing = counted(len(comparison.missing), "count")
        return f"{missing} could not be compared; {len(comparison.shared):,} are the same"
    return f"equal on {compared}"


def changed_texts(comparison: Comparison) -> list[str]:
    """Those that the tokenizer changed. A text that was sent as a user's turn moves with the template too."""
    not_texts = {OWN_REQUESTS, *chat_groups()}
    texts = [key for key in comparison.moved or comparison.other_ids if group_of(key) not in not_texts]
    bare = [key for key in texts if route_of(key) in comparison.old.text_routes]
    in_a_turn = [key for key in texts if route_of(key) not in comparison.old.text_routes]
    if not in_a_turn:
        return texts
    shift = _offset(comparison, [key_for("plain/hello", route_of(in_a_turn[0]))])
    if shift and all(abs((_offset(comparison, [key]) or 0) - shift) <= SEAM for key in in_a_turn):
        return bare
    return texts


def _causes(comparison: Comparison) -> str:
    causes = []
    texts = changed_texts(comparison)
    if texts or set(comparison.changed_parts) - {TEMPLATE, *SETTINGS}:
        where = _stored_setting(comparison, texts) or _text_groups(comparison, texts)
        causes.append(f"the tokenizer ({where})" if where else "the tokenizer")
    if comparison.prompts_differ is not None:
        chats = comparison.prompts_differ
    elif causes and TEMPLATE not in comparison.changed_parts:
        chats = []  # they follow from the tokenizer
    else:
        chats = [key for key in comparison.moved or comparison.other_ids if group_of(key) in chat_groups()]
    if built_in := [key for key in chats if group_of(key) != OWN_REQUESTS]:
        causes.append(f"the template ({_chat_groups(comparison, built_in)})")
    elif chats:
        causes.append("the template (your requests)")
    return "; ".join(causes) or "your requests"


def _text_groups(comparison: Comparison, texts: list[str]) -> str:
    """Those that changed most come first."""
    members = defaultdict(list)
    for key in comparison.shared:
        members[group_of(key)].append(key)

    def rank(group: str) -> tuple[bool, float]:
        before, after = comparison.totals(members[group])
        return group in (DERIVED, SWEEP), -abs(after - before) / max(before, 1)

    groups = sorted(dict.fromkeys(map(group_of, texts)), key=rank)
    return some(list(dict.fromkeys(_PLAIN_NAMES.get(group, group) for group in groups)), 6)


def _chat_groups(comparison: Comparison, chats: list[str]) -> str:
    """Without the groups that changed only because they hold the features of another."""
    groups = list(dict.fromkeys(map(group_of, chats)))
    names = [group for group in groups if not set(about()["builds_on"].get(group, ())) & set(groups)]
    plain = {key for key in comparison.shared if group_of(key) == "plain"}
    if plain <= set(comparison.moved or comparison.other_ids):
        names = ["every plain chat" if name == "plain" else name for name in names]
    if len(chats) > 1 and (offset := _offset(comparison, chats)):
        names.append(f"each by {offset:+,}")
    return ", ".join(names)


def _offset(comparison: Comparison, keys: list[str]) -> int | None:
    """The one amount by which all of these moved."""
    numbers = comparison.numbers(keys)
    offsets = {new - old for old, new in numbers}
    return offsets.pop() if len(offsets) == 1 and len(numbers) == len(keys) else None


def _stored_setting(comparison: Comparison, texts: list[str]) -> str:
    """The mark of a setting that the server should have switched off."""
    numbers = comparison.numbers(texts)
    if len(texts) > len(corpus("texts")) * 0.9 and (offset := _offset(comparison, texts)):
        return f"every text by {offset:+,}: a begin or end token"
    step = gcd(*(new for _, new in numbers))
    if len(numbers) > MANY and step > 1 and all(new > old for old, new in numbers):
        return f"texts are padded to a multiple of {step:,} tokens"
    cap = max((new for _, new in numbers), default=0)
    is_cut = all(new == cap < old for old, new in numbers) and any(group_of(key) == "long" for key in texts)
    if cap and is_cut and (len(numbers) > 1 or cap % 1000 == 0 or cap % 1024 == 0):
        return f"texts stop at {cap:,} tokens: truncation"
    return ""

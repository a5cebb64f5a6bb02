"""The change between two rendered prompts, as a few lines."""

from difflib import SequenceMatcher

from ..text import counted, excerpt, first_difference

MAX_LINES = 12
WIDTH = 160
LEAD = 40
"""How many characters are shown before the first that differs."""


def prompt_diff(old: str, new: str) -> list[str]:
    """Empty if they are equal."""
    before, after = old.split("\n"), new.split("\n")
    lines: list[str] = []
    for hunk in SequenceMatcher(None, before, after, autojunk=False).get_grouped_opcodes(1):
        if lines:
            lines.append("  …")
        for tag, old_start, old_end, new_start, new_end in hunk:
            removed, added = before[old_start:old_end], after[new_start:new_end]
            if tag == "equal":
                lines += [f"  {excerpt(line, WIDTH)}" for line in removed]
            else:
                lines += _changed(removed, added)
    if len(lines) > MAX_LINES:
        return [*lines[:MAX_LINES], f"  … {counted(len(lines) - MAX_LINES, 'more line')}"]
    return lines


def _changed(removed: list[str], added: list[str]) -> list[str]:
    """A prompt may be one long line, so a changed line is shown from just before its change."""
    start = 0
    if removed and added and max(len(removed[0]), len(added[0])) > WIDTH:
        start = max(0, first_difference(removed[0], added[0]) - LEAD)
    lines = []
    for mark, texts in ("-", removed), ("+", added):
        if start:
            texts = [f"…{texts[0][start:]}", *texts[1:]]
        lines += [f"{mark} {excerpt(text, WIDTH)}" for text in texts]
    return lines

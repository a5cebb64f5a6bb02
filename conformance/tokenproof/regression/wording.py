"""One model's result in words and rows, for the terminal, a finding and the report files alike."""

from typing import NamedTuple

from ..model.price import money
from ..text import counted
from .result import Change, CorpusChange, Example, ModelDiff, MovedEntry

FEW_FILES, FEW_ENTRIES, FEW_GROUPS = 8, 5, 3


class Table(NamedTuple):
    header: list[str]
    rows: list[list[str]]
    rest: str = ""
    """Says what the rows leave out."""


def corpus_sentence(corpus: CorpusChange) -> str:
    total = corpus.total
    entries = "1 entry" if total.compared == 1 else f"{total.compared:,} entries"
    if total.moved:
        sentence = f"{total.moved:,} of {entries} moved, from {total.old_tokens:,} to {total.new_tokens:,} tokens"
        sentence += f" ({_signed(total.tokens)}, {per_cent(total)})"
    else:
        sentence = f"no count moved in {entries}, {counted(total.old_tokens, 'token')} in all"
    if corpus.old_cost is not None and corpus.new_cost is not None and total.cost_change is not None:
        if total.moved:
            change = money(total.cost_change, signed=True)
            sentence += f"; the cost goes from {money(corpus.old_cost)} to {money(corpus.new_cost)} ({change})"
        else:
            sentence += f"; the cost stays {money(corpus.old_cost)}"
    return f"{sentence}; {remark}" if (remark := _remark(total)) else sentence


def files_table(corpus: CorpusChange, limit: int | None) -> Table:
    changed = [file for file in corpus.files if file.moved or file.other_ids]
    table = _changes_table("file", changed, limit)
    rest = []
    if len(table.rows) < len(changed):
        rest.append(f"{counted(len(changed) - len(table.rows), 'more file')} changed")
    if len(changed) < len(corpus.files):
        rest.append(f"no change in {counted(len(corpus.files) - len(changed), 'other file')}")
    return table._replace(rest="; ".join(rest))


def entries_table(corpus: CorpusChange, limit: int | None) -> Table:
    is_priced = corpus.old_cost is not None
    header = ["moved most", "old", "new", "change"]
    rows = [_entry_row(entry, is_priced) for entry in corpus.most_moved[:limit]]
    return Table([*header, "cost"] if is_priced else header, rows)


def groups_sentence(result: ModelDiff) -> str:
    return f"{counted(len(result.groups), 'group')} of built-in probes changed"


def groups_table(result: ModelDiff, limit: int | None) -> Table:
    table = _changes_table("built-in probes", result.groups, limit)
    if left_out := len(result.groups) - len(table.rows):
        return table._replace(rest=f"{counted(left_out, 'more group')} changed")
    return table


def per_cent(change: Change) -> str:
    if not change.old_tokens:
        return "-"
    return f"{change.share:+.4%}" if 0 < abs(change.share) < 0.0001 else f"{change.share:+.2%}"


def _signed(number: int) -> str:
    return f"{number:+,}" if number else "0"


def _remark(change: Change) -> str:
    remarks = []
    if change.refused:
        remarks.append(f"{change.refused:,} refused on one side only")
    if change.other_ids:
        remarks.append(f"{change.other_ids:,} with other token ids")
    return ", ".join(remarks)


def _changes_table(title: str, changes: list[Change], limit: int | None) -> Table:
    changes = changes[:limit]
    header, rows = [title, "moved", "old", "new", "change", "%"], []
    for change in changes:
        tokens = [f"{change.old_tokens:,}", f"{change.new_tokens:,}", _signed(change.tokens), per_cent(change)]
        rows.append([change.name, f"{change.moved}/{change.compared}", *tokens])
    if any(change.cost_change is not None for change in changes):
        header.append("cost")
        for row, change in zip(rows, changes, strict=True):
            row.append(money(change.cost_change or 0, signed=True))
    if any(map(_remark, changes)):
        header.append("note")
        for row, change in zip(rows, changes, strict=True):
            row.append(_remark(change))
    return Table(header, rows)


def _entry_row(entry: MovedEntry, is_priced: bool) -> list[str]:
    row = [entry.place, *(f"{count:,}" if isinstance(count, int) else count for count in (entry.old, entry.new))]
    if isinstance(entry.old, int) and isinstance(entry.new, int):
        row.append("other ids" if entry.old == entry.new else _signed(entry.new - entry.old))
    else:
        row.append("-")
    if is_priced:
        row.append("-" if entry.cost_change is None else money(entry.cost_change, signed=True))
    return row


def example_lines(example: Example) -> list[str]:
    """Without the prompt's diff."""
    return [
        f"smallest input that differs, on {example.route}: {example.input}",
        f"  old: {example.old}  {example.old_view}".rstrip(),
        f"  new: {example.new}  {example.new_view}".rstrip(),
    ]


def detail_lines(result: ModelDiff, verbose: bool = False) -> list[str]:
    """All but the headline. The user's corpus comes first."""
    lines = []
    if corpus := result.corpus:
        lines.append(f"your corpus: {corpus_sentence(corpus)}")
        files = files_table(corpus, None if verbose else FEW_FILES)
        entries = entries_table(corpus, None if verbose else FEW_ENTRIES)
        lines += [f"  {line}" for line in (*_aligned(files), *_aligned(entries))]
    lines += [f"{part}: {change}" for part, change in result.file_changes.items()]
    for example in result.examples:
        lines += example_lines(example)
        if example.prompt_diff:
            lines += ["  its prompt:", *(f"    {line}" for line in example.prompt_diff)]
    groups = groups_table(result, None if verbose else FEW_GROUPS)
    if groups.rest:
        groups = groups._replace(rest=f"{groups.rest} (`tokenproof diff -v` shows all)")
    return lines + _aligned(groups) + result.notes


def _aligned(table: Table) -> list[str]:
    if not table.rows:
        return []
    widths = [max(map(len, column)) for column in zip(table.header, *table.rows, strict=True)]
    lines = []
    for name, *cells in table.header, *table.rows:
        figures = (cell.rjust(width) for cell, width in zip(cells, widths[1:], strict=True))
        lines.append("  ".join([name.ljust(widths[0]), *figures]).rstrip())
    return [*lines, table.rest] if table.rest else lines

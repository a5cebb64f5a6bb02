import os
import sys
from argparse import Namespace
from collections.abc import Iterator
from pathlib import Path

from ..errors import SetupError, as_setup_error
from ..model.price import read_price
from ..runs.count import EntryCounter
from ..spec.entries import Entry, Form, NotEntries, files_in, form_of, read_file, read_stream
from ..text import printable
from . import options
from .count_output import JsonOutput, Shown, TextOutput

STANDARD_INPUT = "standard input"


def run(arguments: Namespace) -> int:
    price = None if arguments.price is None else read_price(arguments.price)
    names = arguments.files or ["-"]
    inputs = [(name, path) for name in names for path in _files(name)]
    counter = _counter(arguments)
    shown = Shown(arguments.show_prompt, arguments.tokens, arguments.breakdown, price)
    names_files = len(names) > 1 or os.path.isdir(names[0])
    with JsonOutput(shown) if arguments.json else TextOutput(shown, names_files) as output:
        for name, path in inputs:
            label = STANDARD_INPUT if name == "-" else printable(str(path))
            form = _form(path, arguments, is_named=not os.path.isdir(name))
            output.begin_file(label)
            try:
                for entry in _standard_input(form) if name == "-" else read_file(path, label, form):
                    output.add(entry.place, counter.count(entry))
                    if form == "text" and "\r\n" in entry.input:
                        print(f"tokenproof: {label} has CRLF line ends, which are counted as they are", file=sys.stderr)
            except NotEntries as error:
                raise SetupError(f"{error}. --as-text counts the file as plain text") from None
            output.end_file()
        if not output.entries:
            raise SetupError(f"{label} holds no text or request")
        output.finish()
    return 0


def _files(name: str) -> list[Path]:
    if not name:
        raise SetupError("a path is empty: is a variable unset?")
    files = [Path(name)] if name == "-" else files_in(Path(name))
    if not files:
        raise SetupError(f"the folder {printable(name)} holds no file")
    return files


def _form(path: Path, arguments: Namespace, is_named: bool) -> Form:
    """--request and --jsonl speak for the files that were named, and whose names say nothing."""
    if arguments.form == "text":
        return "text"
    form: Form = form_of(path)
    if is_named and arguments.form == "lines":
        return "lines"
    if is_named and arguments.form == "json" and form == "text":
        return "json"
    return form


def _standard_input(form: Form) -> Iterator[Entry]:
    if sys.stdin is None:
        raise SetupError("standard input is closed: name a file to count")
    with as_setup_error(OSError, about=f"cannot read {STANDARD_INPUT}"):
        yield from read_stream(sys.stdin.buffer, STANDARD_INPUT, form)


def _counter(arguments: Namespace) -> EntryCounter:
    if len(arguments.model) > 1:
        raise SetupError("count takes one --model")
    model = arguments.model[0] if arguments.model else None
    if "" in (model, *arguments.tokenizer):
        raise SetupError("--model or --tokenizer is empty: is a variable unset?")
    bare = [word for word in arguments.tokenizer if "=" not in word or os.path.exists(word)]
    if bare and len(arguments.tokenizer) > 1:
        raise SetupError("with several --tokenizer, give each as ID=SOURCE")
    if bare:
        sources = {model or os.path.basename(os.path.abspath(bare[0])): bare[0]}
    else:
        sources = {str(name): source for name, source in options.sources_by_id(arguments.tokenizer).items()}
    if not model and len(sources) == 1:
        [model] = sources
    if not model and not arguments.files and arguments.form in (None, "text"):  # before waiting for standard input
        raise SetupError("name the model with --model, or its files with --tokenizer")
    return EntryCounter(sources, model)

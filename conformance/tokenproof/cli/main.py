"""The `tokenproof` command."""

import argparse
import io
import os
import sys
from contextlib import suppress
from importlib import import_module

from ..errors import SetupError
from ..version import __version__
from . import options

COULD_NOT_START = 2
INTERRUPTED = 130


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="tokenproof", description="Conformance suite for an LLM token-counting API.")
    parser.add_argument("--version", action="version", version=f"tokenproof {__version__}")
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")

    def command(name: str, summary: str, *shared: str, **more: str) -> argparse.ArgumentParser:
        subparser = commands.add_parser(name, help=summary, description=summary, allow_abbrev=False, **more)  # type: ignore[arg-type]
        options.declare(subparser.add_argument, shared)
        return subparser

    epilog = "Other options go to pytest: -k EXPR, -m 'not large', -x, --lf, -v, -n N, --junitxml=FILE."
    command("check", "check a server against the API's rules", *options.OPTIONS, epilog=epilog)

    serve = command("serve", "run the reference server", "api_key", "tokenizers", "models")
    serve.add_argument("--host", default="127.0.0.1", help="address to listen on (default: 127.0.0.1)")
    serve.add_argument("--port", type=int, default=8000, help="0 takes a free one (default: 8000)")
    serve.add_argument("--workers", type=int, default=1, metavar="N", help="processes (default: 1)")

    _declare_count(command("count", "count texts and requests in files, folders or standard input"))

    shared = ("api_key", "models", "profile", "corpus", "config")
    snapshot = command("snapshot", "record counts as a baseline", "target", "tokenizers", "exact", *shared)
    snapshot.add_argument(
        "--out", type=os.path.expanduser, required=True, metavar="FILE", help="the baseline to write or replace"
    )

    diff = command("diff", "say which counts moved; exit 1 if any did", *shared, "reports")
    diff.add_argument("old", metavar="OLD", help="a baseline, a URL, a model folder, or a hub repo[@revision]")
    diff.add_argument("new", metavar="NEW", help="the same")
    diff.add_argument("--price", metavar="P", help="also give the cost of your corpus, at P for a million tokens")
    diff.add_argument("-v", "--verbose", action="store_true", help="list every file and group that changed")

    compare = command("compare", "say what changed between two runs, or set servers side by side", "reports")
    compare.add_argument("files", nargs="+", metavar="REPORT.json", help="two or more, the earlier run first")
    compare.add_argument("--servers", action="store_true", help="take even two reports as two servers, and exit 0")
    compare.add_argument("-v", "--verbose", action="store_true", help="list every finding and every rule")

    record = command("record", "make the recorded counts of hosted models from their files", "models", "tokenizers")
    record.add_argument("--rebuilt-from", default="", metavar="TEXT", help="for a tokenizer that is not upstream's")
    record.add_argument("--out", type=os.path.expanduser, metavar="DIR", help="default: the bundled cases/recorded")

    export = command("export", "write the expanded cases or the OpenAPI description", "models", "profile", "cases")
    export.add_argument("what", choices=["cases", "openapi"])
    export.add_argument("--out", type=os.path.expanduser, metavar="FILE", help="default: standard output")
    return parser


def _declare_count(count: argparse.ArgumentParser) -> None:
    add = count.add_argument
    add("files", nargs="*", metavar="PATH", help="a text, .json or .jsonl file, or a folder (default: standard input)")
    add("--model", action="append", default=[], metavar="ID", help="default: that of --tokenizer, or each request's")
    add("--tokenizer", action="append", default=[], metavar="[ID=]SOURCE", help="a folder, or a hub repo[@revision]")
    forms = count.add_mutually_exclusive_group()
    for flag, form, meaning in (
        ("--request", "json", "read the input as JSON: a request in either format, or an array of them"),
        ("--jsonl", "lines", "read the input as JSON Lines"),
        ("--as-text", "text", "count every file as plain text, .json and .jsonl too"),
    ):
        forms.add_argument(flag, dest="form", action="store_const", const=form, help=meaning)
    add("--json", action="store_true", help="print the total, each file and each entry as JSON")
    add("--tokens", action="store_true", help="also print each token's id and text")
    add("--show-prompt", action="store_true", help="also print the prompt that is counted")
    add("--breakdown", action="store_true", help="also print the share of system, tools, turns and images")
    add("--price", metavar="P", help="also print the cost, at P for a million tokens")


def main(argv: list[str] | None = None) -> int:
    argv = sys.argv[1:] if argv is None else argv
    if isinstance(sys.stdout, io.TextIOWrapper):  # a redirected output may have a narrow encoding
        sys.stdout.reconfigure(errors="backslashreplace")
    parser = _parser()
    if argv and argv[0].startswith("-") and argv[0] not in ("-h", "--help", "--version"):
        parser.error("options go after the command")  # argparse would quote the next word, which may be the key
    arguments, others = parser.parse_known_args(argv)
    if arguments.command == "check":
        arguments.argv = argv[1:]
    elif others and arguments.command in ("count", "compare") and not any(word.startswith("-") for word in others):
        arguments.files += others  # argparse takes only the first run of positional words
    elif others:
        parser.error(f"unrecognized arguments: {' '.join(word.partition('=')[0] for word in others[:1])}")
    try:
        status = int(import_module(f"tokenproof.cli.{arguments.command}").run(arguments))
        sys.stdout.flush()
        return status
    except SetupError as error:
        print(f"tokenproof: {error}", file=sys.stderr)
        return COULD_NOT_START
    except KeyboardInterrupt:
        return INTERRUPTED
    except OSError as error:
        if not isinstance(error, BrokenPipeError):  # the reader has seen enough
            print(f"tokenproof: {error}", file=sys.stderr)
        with suppress(OSError):
            sys.stdout.flush()
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return COULD_NOT_START

"""The library beside transformers and tokenizers, with equal counts; and the renderers of the twelve models.

Needs TOKENPROOF_HF_PYTHON (a Python that has transformers and jinja2) and TOKENPROOF_MODELS.
"""

import json
import os
import subprocess
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any

import inputs
from measure import (
    COMPARISON,
    OURS,
    Target,
    Times,
    agree,
    compared,
    duration,
    interleave,
    print_conditions,
    print_table,
    rounds_option,
)
from programs import peers, twelve_sources, workspace
from tokenizers import Tokenizer

from tokenproof_reference import Catalog, Counter

Side = Callable[[str], tuple[float, list[Any]]]
"""From a JSON list of bodies to the seconds taken and the results."""

TRANSFORMERS, TOKENIZERS = "transformers' `apply_chat_template`", "`tokenizers` called directly"
SMALL, LARGE = (inputs.small, 1000), (inputs.agent, 20)
WORKLOADS = [
    ("Small conversation, 4 messages", SMALL, TRANSFORMERS, Target(2)),
    ("100 KB agent conversation, 20 tools", LARGE, TRANSFORMERS, Target(10)),
    ("4 MB text", (inputs.huge_text, 4), TOKENIZERS, Target(1.2, faster=False)),
]


@dataclass
class Batch:
    bodies: str
    """As JSON, so that each side has its own strings: Python keeps a string's UTF-8 once it is made."""
    counts: dict[int, int] = field(default_factory=dict)


def in_process(call: Callable[[Any], Any], prepare: Callable[[inputs.Json], Any] = lambda body: body) -> Side:
    def side(bodies: str) -> tuple[float, list[Any]]:
        prepared = list(map(prepare, json.loads(bodies)))
        start = time.perf_counter()
        results = list(map(call, prepared))
        return time.perf_counter() - start, results

    return side


@contextmanager
def transformers(folder: Path) -> Iterator[Side]:
    """In a process of its own, as it needs tokenizers 0.x. It times itself, so the pipe is not charged to it."""
    command = [peers.program("TOKENPROOF_HF_PYTHON"), Path(__file__).with_name("transformers_side.py"), folder]
    environment = os.environ | {"HF_HUB_OFFLINE": "1", "TRANSFORMERS_VERBOSITY": "error"}
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True, env=environment) as peer:

        def side(bodies: str) -> tuple[float, list[Any]]:
            print(bodies, file=peer.stdin, flush=True)
            return tuple(json.loads(peer.stdout.readline()))

        yield side


def time_calls(
    title: str, sides: dict[str, Side], rounds: int, make: Callable[[], inputs.Json], calls: int, exact: bool = False
) -> Times:
    def seconds_a_call(name: str, batch: Batch) -> float:
        seconds, results = sides[name](batch.bodies)
        if exact:
            agree(batch.counts, dict(enumerate(results)), name)
        return seconds / calls

    timed = {name: partial(seconds_a_call, name) for name in sides}
    times = interleave(title, timed, 1 + rounds, lambda: Batch(json.dumps([make() for _ in range(calls)])))
    return {name: seconds[1:] for name, seconds in times.items()}  # the first round warms up


def beside_peers(folder: Path, rounds: int) -> Iterator[list[str]]:
    ours = in_process(Counter(Catalog({inputs.MODEL: str(folder)})).tokenize)
    encode = Tokenizer.from_file(str(folder / "tokenizer.json")).compile().encode
    with transformers(folder) as applied:
        direct = in_process(lambda body: len(encode(body["text"], add_special_tokens=False)))
        sides = {TRANSFORMERS: applied, TOKENIZERS: direct}
        for what, calls, peer, target in WORKLOADS:
            times = time_calls(what, {OURS: ours, peer: sides[peer]}, rounds, *calls, exact=True)
            yield compared(what, times, peer, target)


def renderer(model_id: str, source: str, rounds: int) -> list[str]:
    counter = Counter(Catalog({model_id: source}))
    start = time.perf_counter()
    model = counter.catalog.load(model_id).result()
    row = [model_id, duration([time.perf_counter() - start])]
    sides = {
        "render": in_process(model.prompt, lambda body: counter.parse("tokenize", body).input),
        "count": in_process(counter.tokenize, lambda body: body | {"model": model_id}),
    }
    for calls in SMALL, LARGE:
        row += map(duration, time_calls(model_id, sides, rounds, *calls).values())
    return row


def main() -> None:
    rounds = rounds_option(__doc__, 7)
    with workspace() as scratch:
        sources = twelve_sources(scratch)
        print_table(COMPARISON, list(beside_peers(peers.smollm2_with_tools(scratch / "model"), rounds)))
        heads = ["Model", "Load", "Small: render", "Small: whole count", "100 KB: render", "100 KB: whole count"]
        print_table(heads, [renderer(model, source, rounds) for model, source in sources.items()])
    borrowing = ", ".join(model for model, source in sources.items() if Path(source).is_relative_to(scratch))
    print(f"These borrow another model's vocabulary or template: {borrowing}.")
    print_conditions(rounds)


if __name__ == "__main__":
    main()

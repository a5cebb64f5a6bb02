"""The reference server beside llama-server and LiteLLM, on /v1/messages/count_tokens.

Needs TOKENPROOF_LLAMA_SERVER and TOKENPROOF_LITELLM (their paths), and the package gguf.
The reference and llama-server share SmolLM2's vocabulary and one template, and must give equal counts.
LiteLLM applies no template and estimates with its own vocabulary, so it only has to answer.
"""

import os
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from itertools import takewhile
from statistics import median
from urllib.parse import urlsplit

import inputs
import msgspec
from load import Request, ask_together
from measure import (
    COMPARISON,
    OURS,
    Target,
    agree,
    compared,
    fastest,
    interleave,
    print_conditions,
    print_table,
    rounds_option,
)
from programs import KEY, peers, reference, workspace

from tokenproof.spec.translate import to_messages_format

LLAMA, LITELLM = "llama-server", "LiteLLM"
BURST_SECONDS = 1.5
QUIET = {"LLAMA_LOG_VERBOSITY": "0", "LITELLM_LOG": "ERROR"}  # the reference logs no request either


@dataclass(frozen=True)
class Workload:
    name: str
    make: Callable[[], inputs.Json]
    requests: int
    connections: tuple[int, ...]
    target: Target


WORKLOADS = [
    Workload("Tiny request", inputs.tiny, 20_000, (1, 4, 16, 64), Target(8)),
    Workload("100 KB agent conversation, 20 tools", inputs.agent, 400, (1, 2, 4, 16), Target(6)),
    Workload("4 MB message", inputs.huge_message, 12, (1, 2, 4), Target(5)),
]


@dataclass
class Batch:
    requests: list[Request]
    counts: dict[int, int] = field(default_factory=dict)


def new_batch(workload: Workload) -> Batch:
    bodies = (to_messages_format(workload.make()) for _ in range(workload.requests))
    return Batch([("count_tokens", msgspec.json.encode(body)) for body in bodies])


def burst(server: str, port: int, connections: int, batch: Batch) -> float:
    """Seconds a request, over as much of the batch as the server starts within BURST_SECONDS."""
    start = time.perf_counter()
    shares = [
        takewhile(lambda _: time.perf_counter() < start + BURST_SECONDS, batch.requests[first::connections])
        for first in range(connections)
    ]
    answers = ask_together(port, KEY, shares)
    seconds = time.perf_counter() - start
    counts = {first + n * connections: count for first, share in enumerate(answers) for n, count in enumerate(share)}
    if (least := min(counts.values())) <= 0:
        sys.exit(f"{server} answered {-least}")
    if server != LITELLM:
        agree(batch.counts, counts, server)
    return seconds / len(counts)


def best_connections(ports: dict[str, int], workload: Workload) -> dict[str, int]:
    trials: dict[str, dict[int, float]] = {server: {} for server in ports}
    for connections in (1, *workload.connections):  # the first trial warms up, and is overwritten
        batch = new_batch(workload)
        for server, port in ports.items():
            trials[server][connections] = burst(server, port, connections, batch)
    return {server: min(seconds, key=seconds.__getitem__) for server, seconds in trials.items()}


def main() -> None:
    rounds, ratios, rates = rounds_option(__doc__, 5), [], []
    os.environ.update(QUIET)
    with (
        workspace() as scratch,
        reference({inputs.MODEL: str(peers.smollm2_with_tools(scratch / "model"))}) as own_url,
        peers.llama_server(KEY, inputs.MODEL) as llama_url,
        peers.litellm(KEY, inputs.MODEL, llama_url, KEY) as litellm_url,
    ):
        urls = {OURS: own_url, LLAMA: llama_url, LITELLM: litellm_url}
        ports = {server: urlsplit(url).port or 0 for server, url in urls.items()}
        for workload in WORKLOADS:
            print(f"{workload.name}: finding each server's best number of connections", file=sys.stderr)
            best = best_connections(ports, workload)
            sides = {server: partial(burst, server, port, best[server]) for server, port in ports.items()}
            times = interleave(workload.name, sides, rounds, partial(new_batch, workload))
            ratios.append(compared(workload.name, times, fastest(times, [LLAMA, LITELLM]), workload.target))
            rates.append([workload.name, *(f"{1 / median(times[server]):,.1f} ({best[server]})" for server in ports)])
    print_table(COMPARISON, ratios)
    print_table(["Requests a second (connections)", *ports], rates)
    print_conditions(rounds)


if __name__ == "__main__":
    main()

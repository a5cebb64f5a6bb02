"""The reference server beside llama-server and LiteLLM on /v1/messages/count_tokens, and beside smg on /v1/tokenize.

Needs TOKENPROOF_LLAMA_SERVER, TOKENPROOF_LITELLM and TOKENPROOF_SMG (their paths), TOKENPROOF_MODELS, and gguf.
The reference and llama-server share SmolLM2's vocabulary and one template, and must give equal counts.
LiteLLM applies no template and estimates with its own vocabulary, so it only has to answer.
Beside smg the vocabulary is GLM-5.2's, as smg is several times slower on SmolLM2's. Their counts must be equal too,
and smg always sends the token ids with its count.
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
from programs import KEY, peers, reference, twelve_sources, workspace

from tokenproof.routes.messages_format import to_messages_format

LLAMA, LITELLM, SMG = "llama-server", "LiteLLM", "smg"
TEXT_MODEL = "GLM-5.2-3BIT-REAP"
BURST_SECONDS = 1.5
QUIET = {"LLAMA_LOG_VERBOSITY": "0", "LITELLM_LOG": "ERROR"}  # the reference logs no request either


@dataclass(frozen=True)
class Workload:
    name: str
    make: Callable[[], inputs.Json]
    requests: int
    connections: tuple[int, ...]
    target: Target


def bare_text(size: int) -> inputs.Json:
    return {"model": TEXT_MODEL, "text": inputs.text(size)}


CHATS = [
    Workload("Tiny request", inputs.tiny, 20_000, (1, 4, 16, 64), Target(8)),
    Workload("100 KB agent conversation, 20 tools", inputs.agent, 400, (1, 2, 4, 16), Target(6)),
    Workload("4 MB message", inputs.huge_message, 12, (1, 2, 4), Target(5)),
]
TEXTS = [
    Workload("Tiny text", partial(bare_text, 40), 40_000, (1, 4, 16, 64), Target(1)),
    Workload("100 KB text", partial(bare_text, 100_000), 1_000, (1, 2, 4, 16), Target(5)),
    Workload("4 MB text", partial(bare_text, 4_000_000), 12, (1, 2, 4), Target(5)),
]


@dataclass
class Batch:
    bodies: list[inputs.Json]
    counts: dict[int, int] = field(default_factory=dict)


def new_batch(workload: Workload) -> Batch:
    return Batch([workload.make() for _ in range(workload.requests)])


def request_for(server: str, body: inputs.Json) -> Request:
    if "messages" in body:
        return "count_tokens", msgspec.json.encode(to_messages_format(body))
    field_name = "prompt" if server == SMG else "text"
    return "tokenize", msgspec.json.encode({"model": body["model"], field_name: body["text"]})


def burst(server: str, port: int, connections: int, batch: Batch) -> float:
    """Seconds a request, over as much of the batch as the server starts within BURST_SECONDS."""
    requests = [request_for(server, body) for body in batch.bodies]
    start = time.perf_counter()
    shares = [
        takewhile(lambda _: time.perf_counter() < start + BURST_SECONDS, requests[first::connections])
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


def race(urls: dict[str, str], workloads: list[Workload], rounds: int) -> None:
    """Print how the reference does beside the fastest of the other servers, then each server's rate."""
    ports = {server: urlsplit(url).port or 0 for server, url in urls.items()}
    others = [server for server in urls if server != OURS]
    ratios, rates = [], []
    for workload in workloads:
        print(f"{workload.name}: finding each server's best number of connections", file=sys.stderr)
        best = best_connections(ports, workload)
        sides = {server: partial(burst, server, port, best[server]) for server, port in ports.items()}
        times = interleave(workload.name, sides, rounds, partial(new_batch, workload))
        ratios.append(compared(workload.name, times, fastest(times, others), workload.target))
        rates.append([workload.name, *(f"{1 / median(times[server]):,.1f} ({best[server]})" for server in ports)])
    print_table(COMPARISON, ratios)
    print_table(["Requests a second (connections)", *ports], rates)
    print_conditions(rounds)


def main() -> None:
    rounds = rounds_option(__doc__, 5)
    os.environ.update(QUIET)
    with workspace() as scratch:
        with (
            reference({inputs.MODEL: str(peers.smollm2_with_tools(scratch / "model"))}) as own_url,
            peers.llama_server(KEY, inputs.MODEL) as llama_url,
            peers.litellm(KEY, inputs.MODEL, llama_url, KEY) as litellm_url,
        ):
            race({OURS: own_url, LLAMA: llama_url, LITELLM: litellm_url}, CHATS, rounds)
        folder = twelve_sources(scratch)[TEXT_MODEL]
        with reference({TEXT_MODEL: folder}) as own_url, peers.smg(None, TEXT_MODEL, folder) as smg_url:
            race({OURS: own_url, SMG: smg_url}, TEXTS, rounds)


if __name__ == "__main__":
    main()

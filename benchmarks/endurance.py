"""Endurance of the reference server, on Linux. Exits 1 on a wrong count, a 5xx or growing memory.

    python benchmarks/endurance.py [--tokenizer ID=SOURCE]... [--mib 8] [--requests 100000] [--only SHAPE]...

A count is right if it equals that of the library in this process, which counts one body at a time.
"""

import argparse
import base64
import json
import multiprocessing
import re
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from random import Random

from load import PATHS, ask, ask_together

from tokenproof_reference import ApiError, Catalog, Counter
from tokenproof_reference.registry import DEMOS, published
from tokenproof_reference.server import Recipe, listen, serve

CONNECTIONS, SIMULTANEOUS_BODIES = 64, 24
MAX_PEAK_MB, MAX_KEPT_MB, MAX_GROWTH_MB = 3000, 400, 30
KEY = "key"
HUGE_GIF = base64.b64encode(b"GIF89a\xff\xff\xff\xff\0\0\0;").decode()
IMAGE = {"type": "image_url", "image_url": {"url": f"data:image/gif;base64,{HUGE_GIF}"}}
WORDS = re.findall(r"\S+", Path(argparse.__file__).read_text("utf-8"))
random = Random(1)
failures = []


def prose(size):
    return " ".join(random.choices(WORDS, k=size // 9 + 1))[:size]


def say(content, role="user"):
    return {"role": role, "content": content}


def rounds(how_many, size=2):
    for n in range(how_many):
        call = {"id": f"c{n}", "type": "function", "function": {"name": "f0", "arguments": f'{{"line": {n}}}'}}
        yield {"role": "assistant", "tool_calls": [call]}
        yield {**say(prose(size), "tool"), "tool_call_id": call["id"]}


def tools(how_many, fields, depth=0):
    schema = {"type": "object", "properties": {f"field_{n:06}": {"type": "string"} for n in range(fields)}}
    for _ in range(depth):
        schema = {"type": "object", "properties": {"inner": schema}}
    return [{"type": "function", "function": {"name": f"f{n}", "parameters": schema}} for n in range(how_many)]


# Each makes the messages and tools of a body of just under `size` bytes.
SHAPES = {
    "prose": lambda size: ([say(prose(size * 9 // 10))], []),
    "letter": lambda size: ([say("a" * (size - 200))], []),
    "spaces": lambda size: ([say(f"a{' ' * (size - 200)}a")], []),
    "base64": lambda size: ([say(base64.b64encode(random.randbytes(size * 74 // 100)).decode())], []),
    "turns": lambda size: ([say("Hi"), say("Hi", "assistant")] * (size // 76), []),
    "systems": lambda size: ([say("Be brief. ", "system")] * (size // 46) + [say("Hi")], []),
    "rounds": lambda size: ([say("Hi"), *rounds(size // 215)], []),
    "tools": lambda size: ([say("Hi")], tools(size // 1800, 44)),
    "deep": lambda size: ([say("Hi")], tools(1, size // 37, depth=55)),
    "images": lambda size: ([say([IMAGE] * (size // 95))], []),
}


def encoded(model, messages, tools=()):
    return json.dumps({"model": model, "messages": messages, "tools": tools}).encode()


class Server:
    def __init__(self, sources, models):
        listener, _ = listen("127.0.0.1", 0)
        self.port = listener.getsockname()[1]
        recipe = Recipe(KEY, sources, models)
        self.process = multiprocessing.get_context("spawn").Process(target=serve, args=(recipe, listener))
        self.process.start()
        listener.close()

    def megabytes(self, field="VmRSS"):
        return int(re.search(rf"{field}:\s*(\d+)", Path(f"/proc/{self.process.pid}/status").read_text())[1]) >> 10

    def peak(self):
        """The most memory held since the last call."""
        peak = self.megabytes("VmHWM")
        Path(f"/proc/{self.process.pid}/clear_refs").write_text("5")
        return peak

    def ask(self, requests):
        return ask(self.port, KEY, requests)

    def beside_small_counts(self, bodies, model):
        """Send bodies at once. Gives their answers, the seconds taken and the sorted waits of small counts."""
        start, waits, small = time.perf_counter(), [], [("tokenize", encoded(model, [say("Hi")]))]
        with ThreadPoolExecutor(len(bodies)) as pool:
            jobs = [pool.submit(self.ask, [("tokenize", body)]) for body in bodies]
            while not waits or not all(job.done() for job in jobs):
                asked = time.perf_counter()
                check(self.ask(small)[0] > 0, "a small count failed")
                waits.append(time.perf_counter() - asked)
                time.sleep(0.01)
        return [job.result()[0] for job in jobs], time.perf_counter() - start, sorted(waits)


def check(holds, failure):
    if not holds:
        failures.append(failure)


def expected(counter, endpoint, body):
    try:
        return getattr(counter, endpoint)(body)
    except ApiError as error:
        return -error.status


def growth(server, models, shapes, size):
    print(f"{'model':22}{'shape':9}{'s, quarter':>11}{'s, whole':>9}{'added MB':>9}  small counts: median, worst ms")
    at_first = server.megabytes()
    for model in models:
        for shape in shapes:
            before, seconds = server.megabytes(), []
            server.peak()
            for part in size // 4, size:
                (count,), taken, waits = server.beside_small_counts([encoded(model, *SHAPES[shape](part))], model)
                limited = count == -400 and shape in ("tools", "deep") and part > 8 << 20 and "DeepSeek" in model
                check(count > 0 or limited, f"{model} answered {-count} to {shape}")
                seconds.append(taken)
            added = server.peak() - before
            check(added < MAX_PEAK_MB, f"{shape} took {added} MB on {model}")
            waited = f"{waits[len(waits) // 2] * 1000:.1f}, {waits[-1] * 1000:.0f}"
            print(f"{model[:21]:22}{shape:9}{seconds[0]:11.2f}{seconds[1]:9.2f}{added:9}  {waited}", flush=True)
    kept = server.megabytes() - at_first
    print(f"{kept} MB kept, beside {at_first} MB at first")
    check(kept < MAX_KEPT_MB + 100 * len(models), f"{kept} MB were kept after large bodies")


def crowd(server, counter, model):
    body, before = encoded(model, *SHAPES["prose"](32 << 20)).ljust(32 << 20), server.megabytes()
    server.peak()
    answers, seconds, waits = server.beside_small_counts([body] * SIMULTANEOUS_BODIES, model)
    added = server.peak() - before
    print(f"{len(answers)} bodies of 32 MiB at once: {seconds:.1f} s, {added} MB added; ", end="")
    print(f"small counts {waits[len(waits) // 2] * 1000:.1f} ms, {waits[-1] * 1000:.0f} ms at worst", flush=True)
    check(set(answers) == {counter.tokenize(body)}, "a wrong count among simultaneous bodies")
    check(added < MAX_PEAK_MB, f"simultaneous bodies took {added} MB")


def mixed_request(model):
    kinds = {
        50: lambda: ("tokenize", json.dumps({"model": model, "text": prose(random.randrange(400))}).encode()),
        35: lambda: ("count_tokens", encoded(model, [say(prose(random.randrange(1, 2000)))])),
        6: lambda: ("tokenize", encoded(model, [say([IMAGE]), *rounds(5, 500)], tools(5, 4))),
        4: lambda: (random.choice(list(PATHS)), encoded(model, [say(prose(50))])[: random.randrange(90)]),
        3: lambda: ("count_tokens", encoded(model + "?", [say(random.choice(["Hi", 7]))])),
        0.3: lambda: ("tokenize", encoded(model, [say("Hi"), *rounds(20, 10_000)], tools(20, 4))),
    }
    return random.choices(list(kinds.values()), list(kinds))[0]()


def marathon(server, counter, models, total):
    held, seconds, wrong, each = [], 0, 0, max(1, -(-total // 5 // CONNECTIONS))
    for _ in range(5):
        batches = [[mixed_request(random.choice(models)) for _ in range(each)] for _ in range(CONNECTIONS)]
        start = time.perf_counter()
        answers = ask_together(server.port, KEY, batches)
        seconds += time.perf_counter() - start
        held.append(server.megabytes())
        for batch, answered in zip(batches, answers, strict=True):
            wrong += sum(expected(counter, *asked) != answer for asked, answer in zip(batch, answered, strict=True))
    print(f"{5 * each * CONNECTIONS:,} mixed requests on {CONNECTIONS} connections: {seconds:.1f} s, ", end="")
    print(f"{wrong} wrong; MB held after each fifth: {held}")
    check(not wrong, f"{wrong} wrong answers")
    check(held[-1] - held[1] < MAX_GROWTH_MB, "memory grew")


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--tokenizer", action="append", default=[], metavar="ID=SOURCE", help="in place of the demos")
    parser.add_argument("--mib", type=int, default=8, help="the size of each shape's body; the API's limit is 32")
    parser.add_argument("--requests", type=int, default=100_000)
    parser.add_argument("--only", action="append", choices=[*SHAPES, "crowd", "marathon"])
    options = parser.parse_args()
    sources = dict(pair.split("=", 1) for pair in options.tokenizer) or DEMOS
    models, parts = list(map(published, sources)), options.only or [*SHAPES, "crowd", "marathon"]
    server, counter = Server(sources, models), Counter(Catalog(sources))
    try:
        loaded = server.ask([("tokenize", encoded(model, [say("Hi")])) for model in models])
        if min(loaded) < 0:
            sys.exit("a model did not load")
        if "marathon" in parts:
            marathon(server, counter, models, options.requests)
        if "crowd" in parts:
            crowd(server, counter, models[0])
        if shapes := [part for part in parts if part in SHAPES]:
            growth(server, models, shapes, options.mib << 20)
    finally:
        server.process.kill()
    sys.exit("\n".join(failures) or 0)


if __name__ == "__main__":
    main()

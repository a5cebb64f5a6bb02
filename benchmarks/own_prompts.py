"""The commands on a large corpus: `count` beside the library's own counting, and `check --baseline` beside `diff`.

Times are the CPU time of the whole process, without the server's. The model is SmolLM2. It runs on Linux,
where a process's peak memory is never reported as less than that of this script.
"""

import json
import os
import subprocess
import sys
from functools import partial
from pathlib import Path
from typing import NamedTuple

import inputs
from measure import COMPARISON, Target, agree, compared, interleave, print_conditions, print_table, rounds_option
from programs import KEY, TOKENPROOF, Command, peers, reference, workspace

LINES, FILES = 100_000, 1000
LIBRARY, DIFF = "a script on the library", "`diff`"
COUNT_WITH_THE_LIBRARY = """
import pathlib, sys
from tokenproof_reference import Catalog, Counter
counter, path = Counter(Catalog({sys.argv[1]: sys.argv[2]})), pathlib.Path(sys.argv[3])
if path.is_dir():
    model = counter.catalog.model(sys.argv[1])
    print(sum(model.count(file.read_bytes().decode()) for file in path.iterdir()))
else:
    print(sum(map(counter.tokenize, path.open("rb"))))
"""


class Usage(NamedTuple):
    seconds: float
    mebibytes: float
    output: str


def used(command: Command, folder: Path) -> Usage:
    with subprocess.Popen(command, cwd=folder, stdout=subprocess.PIPE, text=True) as process:
        output = process.stdout.read() if process.stdout else ""
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"{command[1]} failed:\n{output[-3000:]}")
    return Usage(usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024, output)


def write_corpora(scratch: Path) -> dict[str, Path]:
    texts, chats, files = scratch / "texts.jsonl", scratch / "chats.jsonl", scratch / "files"
    with texts.open("w") as text_lines, chats.open("w") as chat_lines:
        for _ in range(LINES):
            print(json.dumps({"model": inputs.MODEL, "text": inputs.text(200)}), file=text_lines)
            print(json.dumps(inputs.small()), file=chat_lines)
    files.mkdir()
    for number in range(FILES):
        (files / f"{number}.txt").write_text(inputs.text(10_000), "utf-8")
    return {f"{LINES:,} texts": texts, f"{LINES:,} chats": chats, f"{FILES:,} files": files}


def count_row(what: str, corpus: Path, model: Path, rounds: int) -> list[str]:
    commands: dict[str, Command] = {
        "count": [TOKENPROOF, "count", f"--tokenizer={model}", corpus],
        LIBRARY: [sys.executable, "-c", COUNT_WITH_THE_LIBRARY, inputs.MODEL, model, corpus],
    }
    memory = {}

    def start(name: str, totals: dict[int, int]) -> float:
        seconds, memory[name], output = used(commands[name], corpus.parent)
        agree(totals, {0: int(output.splitlines()[-1].split()[0])}, name)
        return seconds

    times = interleave(what, {name: partial(start, name) for name in commands}, rounds, dict)
    row = compared(f"`count`, {what}", times, LIBRARY, Target(1.5, faster=False), ours="count")
    return [*row, f"{memory['count']:.0f} and {memory[LIBRARY]:.0f}"]


def check_row(what: str, corpus: Path, model: Path, url: str, rounds: int) -> list[str]:
    folder, own = corpus.parent, f"--corpus={corpus}"
    used([TOKENPROOF, "snapshot", "--out=baseline.json", f"--tokenizer={inputs.MODEL}={model}", own], folder)
    target = [f"--target={url}", f"--api-key={KEY}", f"--model={inputs.MODEL}"]
    commands: dict[str, Command] = {
        "check": [TOKENPROOF, "check", "--baseline=baseline.json", "--rule=baseline.*", own, *target],
        DIFF: [TOKENPROOF, "diff", model, model, own],
    }
    memory = {}

    def start(name: str, _: None) -> float:
        seconds, memory[name], _output = used(commands[name], folder)
        return seconds

    times = interleave(what, {name: partial(start, name) for name in commands}, rounds, lambda: None)
    row = compared(f"`check --baseline`, {what}", times, DIFF, Target(4, faster=False), ours="check")
    return [*row, f"{memory['check']:.0f} and {memory[DIFF]:.0f}"]


def main() -> None:
    rounds = rounds_option(__doc__, 3)
    with workspace() as scratch:
        model, corpora = peers.smollm2_with_tools(scratch / "model"), write_corpora(scratch)
        used([TOKENPROOF, "count", f"--tokenizer={model}", __file__], scratch)  # warms the bytecode
        rows = [count_row(what, corpus, model, rounds) for what, corpus in corpora.items()]
        with reference({inputs.MODEL: str(model)}) as url:
            rows += [check_row(what, path, model, url, rounds) for what, path in corpora.items() if path.is_file()]
    print_table([*COMPARISON, "MiB of each"], rows)
    print_conditions(rounds)


if __name__ == "__main__":
    main()

"""Whole commands from a cold start: a new process, with its bytecode and its files already cached.

Each stands beside the least that Python needs for such a job. The model is SmolLM2.
"""

import re
import sys
from functools import partial

import inputs
from measure import COMPARISON, agree, compared, interleave, print_conditions, print_table, rounds_option
from programs import TOKENPROOF, Command, peers, run, workspace

PYTHON, SCRIPT = "`python -c pass`", "a script that counts with `tokenizers`"
COUNT_DIRECTLY = """
import sys, tokenizers
tokenizer = tokenizers.Tokenizer.from_file(sys.argv[1]).compile()
print(len(tokenizer.encode(open(sys.argv[2], encoding="utf-8").read(), add_special_tokens=False)))
"""
COUNT = "`count`, a 10 KB file"


def main() -> None:
    rounds = rounds_option(__doc__, 9)
    with workspace() as scratch:
        folder, text, baseline = (
            peers.smollm2_with_tools(scratch / "model"),
            scratch / "text",
            scratch / "baseline.json",
        )
        model = f"--tokenizer={inputs.MODEL}={folder}"
        ours: dict[str, tuple[Command, str]] = {
            "`--help`": ([TOKENPROOF, "--help"], PYTHON),
            COUNT: ([TOKENPROOF, "count", model, text], SCRIPT),
            "`snapshot` of one model": ([TOKENPROOF, "snapshot", model, "--out=baseline.json"], SCRIPT),
            "`diff`, a baseline and a model folder": ([TOKENPROOF, "diff", baseline, folder], SCRIPT),
            "`diff`, two baselines": ([TOKENPROOF, "diff", baseline, baseline], PYTHON),
        }
        commands = {what: command for what, (command, _) in ours.items()}
        commands[PYTHON] = [sys.executable, "-c", "pass"]
        commands[SCRIPT] = [sys.executable, "-c", COUNT_DIRECTLY, folder / "tokenizer.json", text]

        def new_text() -> dict[int, int]:
            text.write_text(inputs.text(10_000), "utf-8")
            return {}

        def start(name: str, counts: dict[int, int]) -> float:
            seconds, output, _ = run(commands[name])
            if name in (COUNT, SCRIPT):
                agree(counts, {0: int(re.findall(r"\d+", output.replace(",", ""))[0])}, name)
            return seconds

        run([TOKENPROOF, "snapshot", model, "--out", baseline])
        sides = {name: partial(start, name) for name in commands}
        interleave("Warming the bytecode", sides, 1, new_text)
        times = interleave("Cold starts", sides, rounds, new_text)
    print_table(COMPARISON, [compared(what, times, peer, ours=what) for what, (_, peer) in ours.items()])
    print_conditions(rounds)


if __name__ == "__main__":
    main()

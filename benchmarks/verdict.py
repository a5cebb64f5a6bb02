"""The time to a verdict on the reference server: beside Schemathesis, beside Tavern, and from 50 ms away.

Needs TOKENPROOF_SCHEMATHESIS (its path), TOKENPROOF_TAVERN_PYTHON (a Python that has tavern and pytest-xdist)
and TOKENPROOF_MODELS. Each time is that of a whole command.
"""

import json
import re
import sys
from collections.abc import Callable
from pathlib import Path

import tavern_cases
from delay import delayed
from measure import (
    COMPARISON,
    OURS,
    Target,
    compared,
    fastest,
    interleave,
    print_conditions,
    print_table,
    rounds_option,
)
from programs import KEY, TOKENPROOF, Command, peers, reference, run, twelve_sources, workspace

ROUND_TRIP_SECONDS = 0.05
FAR, NEAR, SCHEMATHESIS = "far", "the same run with no delay", "Schemathesis' default run"
TO_THE_END = "Schemathesis with `--continue-on-failure`"
TAVERN_MODEL = "demo-chatml"


def check(url: str, *options: str) -> Command:
    return [TOKENPROOF, "check", f"--target={url}", f"--api-key={KEY}", *options]


def timed(command: Command, tests: int | None = None) -> Callable[[None], float]:
    """A command that must succeed, and perhaps run a given number of tests."""

    def side(_: None) -> float:
        seconds, output = run(command)
        if tests and sum(map(int, re.findall(r"(\d+) (?:passed|skipped)", output.splitlines()[-1]))) != tests:
            sys.exit(f"{command[0]} was to run {tests} tests:\n{output[-1000:]}")
        return seconds

    return side


def default_verdict(url: str, scratch: Path, rounds: int) -> list[list[str]]:
    run([TOKENPROOF, "export", "openapi", "--out", description := scratch / "openapi.json"])
    schemathesis = [peers.program("TOKENPROOF_SCHEMATHESIS", "schemathesis"), "run", description, f"--url={url}"]
    schemathesis += [f"--header=Authorization: Bearer {KEY}"]

    def fuzz(*options: str) -> float:
        seconds, output = run([*schemathesis, *options], statuses=(0, 1))  # a finding is a verdict too
        print("Schemathesis", *options, *re.findall(r"\d+ generated.*", output), file=sys.stderr)
        return seconds

    # These warm the bytecode, and wait for the twelve models to load.
    fuzz("--max-examples=1")
    run(check(url, "-m", "generated", "--examples=1"))
    run(check(url, "--rule=models.*"))
    with delayed(url, ROUND_TRIP_SECONDS) as far_url:
        sides = {NEAR: timed(check(url)), SCHEMATHESIS: lambda _: fuzz(), FAR: timed(check(far_url))}
        # By default it leaves an operation at the first finding, which may be after a handful of requests.
        sides[TO_THE_END] = lambda _: fuzz("--continue-on-failure")
        times = interleave("Default verdict", sides, rounds, lambda: None)
    return [
        compared("Default verdict on twelve models", times, SCHEMATHESIS, Target(1, faster=False), ours=NEAR),
        compared("The same", times, TO_THE_END, ours=NEAR),
        compared("Default verdict from 50 ms away", times, NEAR, Target(3, faster=False), ours=FAR),
    ]


def yaml_cases(url: str, scratch: Path, rounds: int) -> list[str]:
    export = json.loads(run([TOKENPROOF, "export", "cases", f"--model={TAVERN_MODEL}"]).output)
    left_out = tavern_cases.left_out(export)
    cases = [case for case in export["cases"] if case["id"] not in left_out]
    tavern_cases.write_tests(cases, url, tests := scratch / "tavern")
    # --deselect takes the start of a test's id. Only an exported case is sure to have a bracket after its name.
    starts = [name.replace("/", ".yaml::", 1) + "[" * (name not in export["not_exported"]) for name in left_out]
    ours = check(url, f"--model={TAVERN_MODEL}", *(f"--deselect={start}" for start in starts))
    tavern = [peers.program("TOKENPROOF_TAVERN_PYTHON"), "-m", "pytest", "-q", "-p", "no:cacheprovider", tests]
    taverns = {"Tavern": tavern, "Tavern on every core": [*tavern, "-n", "logical"]}
    for warm_up in ours, [*tavern, "-n", "1", "-k", cases[0]["id"]]:
        run(warm_up)
    sides = {name: timed(command, len(cases)) for name, command in ({OURS: ours} | taverns).items()}
    times = interleave("YAML cases", sides, rounds, lambda: None)
    what = f"YAML cases: {len(cases)} checks, {sum(len(case['requests']) for case in cases):,} requests"
    return compared(what, times, fastest(times, list(taverns)), Target(3))


def main() -> None:
    rounds = rounds_option(__doc__, 3)
    with workspace() as scratch, reference(twelve_sources(scratch)) as url:
        print_table(COMPARISON, [*default_verdict(url, scratch, rounds), yaml_cases(url, scratch, rounds)])
    print_conditions(rounds)


if __name__ == "__main__":
    main()

"""The cost of a verdict on the reference: beside the first release, Schemathesis and Tavern, and from 50 ms away.

Needs a git clone on Linux, TOKENPROOF_SCHEMATHESIS (its path), TOKENPROOF_TAVERN_PYTHON (a Python that has tavern and
pytest-xdist) and TOKENPROOF_MODELS. Each figure is that of a whole command. Bytes are all those that crossed the
loopback interface meanwhile, so keep it otherwise quiet.
"""

import json
import re
import shutil
import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path
from statistics import median

import tavern_cases
from delay import delayed
from measure import (
    COMPARISON,
    OURS,
    Target,
    Times,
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
RELEASE, FIRST_RELEASE = "tokenproof 0.1.0", "bab4c33"
LOOPBACK_BYTES = Path("/sys/class/net/lo/statistics/tx_bytes")
TAVERN_MODEL = "demo-chatml"


def check(url: str, *options: str) -> Command:
    return [TOKENPROOF, "check", f"--target={url}", f"--api-key={KEY}", *options]


def first_release(scratch: Path) -> Command:
    """Its `tokenproof`, on the libraries of this environment."""
    archive, folder = scratch / "release.zip", scratch / "release"
    run(["git", "-C", Path(__file__).parents[1], "archive", f"--output={archive}", FIRST_RELEASE])
    shutil.unpack_archive(archive, folder)
    return ["env", f"PYTHONPATH={folder}/conformance:{folder}/reference", sys.executable, "-m", "tokenproof"]


def beside_the_first_release(url: str, scratch: Path, rounds: int) -> list[list[str]]:
    commands = {OURS: check(url), RELEASE: [*first_release(scratch), *check(url)[1:]]}
    cpu: Times = {name: [] for name in commands}
    mebibytes: Times = {name: [] for name in commands}

    def side(name: str, _: None) -> float:
        before = int(LOOPBACK_BYTES.read_text())
        done = run(commands[name])
        mebibytes[name].append((int(LOOPBACK_BYTES.read_text()) - before) / 2**20)
        cpu[name].append(done.cpu_seconds)
        return done.seconds

    for command in commands.values():  # warms the bytecode, and waits for the models to load
        run([*command, "--rule=models.*", "--rule=text.*"])
    times = interleave("First release", {name: partial(side, name) for name in commands}, rounds, lambda: None)
    sent = compared("Its bytes", mebibytes, RELEASE, Target(0.5, faster=False))
    sent[1], sent[3] = (f"{median(mebibytes[name]):.0f} MiB" for name in commands)
    return [
        compared("Default verdict on twelve models", times, RELEASE, Target(0.333, faster=False)),
        compared("Its client's CPU time", cpu, RELEASE, Target(0.25, faster=False)),
        [cell.replace("the time", "the bytes") for cell in sent],
    ]


def timed(command: Command) -> Callable[[None], float]:
    return lambda _: run(command).seconds


def default_verdict(url: str, scratch: Path, rounds: int) -> list[list[str]]:
    run([TOKENPROOF, "export", "openapi", "--out", description := scratch / "openapi.json"])
    schemathesis = [peers.program("TOKENPROOF_SCHEMATHESIS", "schemathesis"), "run", description, f"--url={url}"]
    schemathesis += [f"--header=Authorization: Bearer {KEY}"]

    def fuzz(*options: str) -> float:
        done = run([*schemathesis, *options], statuses=(0, 1))  # a finding is a verdict too
        print("Schemathesis", *options, *re.findall(r"\d+ generated.*", done.output), file=sys.stderr)
        return done.seconds

    fuzz("--max-examples=1")  # warms its bytecode
    with delayed(url, ROUND_TRIP_SECONDS) as far_url:
        sides = {NEAR: timed(check(url)), SCHEMATHESIS: lambda _: fuzz(), FAR: timed(check(far_url))}
        # By default it leaves an operation at the first finding, which may be after a handful of requests.
        sides[TO_THE_END] = lambda _: fuzz("--continue-on-failure")
        times = interleave("Default verdict", sides, rounds, lambda: None)
    return [
        compared("Default verdict", times, TO_THE_END, Target(2), ours=NEAR),
        compared("Default verdict", times, SCHEMATHESIS, ours=NEAR),
        compared("Default verdict from 50 ms away", times, NEAR, Target(3, faster=False), ours=FAR),
    ]


def yaml_cases(url: str, scratch: Path, rounds: int) -> list[str]:
    export = json.loads(run([TOKENPROOF, "export", "cases", f"--model={TAVERN_MODEL}"]).output)
    left_out = tavern_cases.left_out(export)
    cases = [case for case in export["cases"] if case["id"] not in left_out]
    tavern_cases.write_tests(cases, url, tests := scratch / "tavern")
    # In a check's id, a bracket ends the name of its case.
    without = " or ".join(f"{name}[" for name in sorted(left_out))
    ours = check(url, f"--model={TAVERN_MODEL}", "-k", f"not ({without})")
    tavern = [peers.program("TOKENPROOF_TAVERN_PYTHON"), "-m", "pytest", "-q", "-p", "no:cacheprovider", tests]
    taverns = {"Tavern": tavern, "Tavern on every core": [*tavern, "-n", "logical"]}
    run([*tavern, "-n", "1", "-k", cases[0]["id"]])  # warms its bytecode
    run([*ours, f"--report={scratch / 'report.json'}"])
    results = json.loads((scratch / "report.json").read_bytes())["results"]
    if (checked := sum(bool(result["endpoint"]) for result in results)) != len(cases):
        sys.exit(f"tokenproof made {checked} checks, and Tavern has {len(cases)}")
    sides = {name: timed(command) for name, command in ({OURS: ours} | taverns).items()}
    times = interleave("YAML cases", sides, rounds, lambda: None)
    what = f"YAML cases: {len(cases)} checks, {sum(len(case['requests']) for case in cases):,} requests"
    return compared(what, times, fastest(times, list(taverns)), Target(3))


def main() -> None:
    rounds = rounds_option(__doc__, 3)
    with workspace() as scratch, reference(twelve_sources(scratch)) as url:
        print_table(COMPARISON, beside_the_first_release(url, scratch, rounds))
        print_table(COMPARISON, [*default_verdict(url, scratch, rounds), yaml_cases(url, scratch, rounds)])
    print_conditions(rounds)


if __name__ == "__main__":
    main()

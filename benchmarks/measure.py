"""Interleaved rounds, and the table that they end in."""

import argparse
import os
import platform
import re
import sys
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import median

from tqdm import tqdm

Times = dict[str, list[float]]
"""For each side, its seconds in each round."""

OURS = "tokenproof"
COMPARISON = ("What", OURS, "Beside", "Its time", "Ratio (least to most)", "Target", "Met")


@dataclass(frozen=True)
class Target:
    factor: float
    faster: bool = True
    """At least `factor` times as fast as the peer; if False, at most `factor` times as slow."""


def rounds_option(description: str | None, default: int) -> int:
    parser = argparse.ArgumentParser(description=description, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--rounds", type=int, default=default, help="default: %(default)s")
    if (rounds := parser.parse_args().rounds) < 1:
        parser.error("--rounds must be at least 1")
    return rounds


def interleave[Given](
    title: str, sides: Mapping[str, Callable[[Given], float]], rounds: int, fresh: Callable[[], Given]
) -> Times:
    """In each round every side is given the same fresh input, and gives the seconds that it took."""
    names = list(sides)
    times: Times = {name: [] for name in names}
    for number in tqdm(range(rounds), title, leave=False, disable=None):
        given, first = fresh(), number % len(names)
        for name in names[first:] + names[:first]:
            times[name].append(sides[name](given))
    return times


def agree(answers: dict[int, int], more: Mapping[int, int], who: str) -> None:
    """Add counts, by the number of their input, to those that other sides gave. Exits if any differs."""
    for number, count in more.items():
        if answers.setdefault(number, count) != count:
            sys.exit(f"{who} counted {count:,} where another side counted {answers[number]:,}")


def duration(times: list[float]) -> str:
    seconds = median(times)
    scale, unit = (1, "s") if seconds >= 0.9995 else (1e3, "ms") if seconds >= 0.0009995 else (1e6, "µs")
    return f"{seconds * scale:.3g} {unit}"


def compared(what: str, times: Times, peer: str, target: Target | None = None, ours: str = OURS) -> list[str]:
    """A row under COMPARISON. Ratios are taken within a round, where both sides met the same load."""
    faster = target is not None and target.faster
    ratios = [its / own if faster else own / its for own, its in zip(times[ours], times[peer], strict=True)]
    ratio, goal, met = median(ratios), "none", ""
    if target:
        goal = f"{'at least' if faster else 'at most'} {target.factor:g}x"
        met = "yes" if (ratio >= target.factor if faster else ratio <= target.factor) else "**no**"
    shown = f"{ratio:.2f}x {'the speed' if faster else 'the time'} ({min(ratios):.2f} to {max(ratios):.2f})"
    return [what, duration(times[ours]), peer, duration(times[peer]), shown, goal, met]


def fastest(times: Times, among: Sequence[str]) -> str:
    return min(among, key=lambda name: median(times[name]))


def print_table(heads: Sequence[str], rows: Sequence[Sequence[str]]) -> None:
    print(*(f"| {' | '.join(row)} |" for row in (heads, ["---"] * len(heads), *rows)), "", sep="\n", flush=True)


def print_conditions(rounds: int) -> None:
    cpu_info = Path("/proc/cpuinfo")
    named = re.search(r"model name\s*: (.+)", cpu_info.read_text() if cpu_info.exists() else "")
    memory = os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES") / 2**30
    print(
        f"Medians of {rounds} interleaved round(s). {named[1] if named else platform.machine()}, "
        f"{os.cpu_count()} cores, {memory:.0f} GiB, {platform.system()}, Python {platform.python_version()}; "
        f"load average at the end {os.getloadavg()[0]:.1f}."
    )

#!/usr/bin/env python3
"""Runs the Google Benchmark suite. Given a git revision, builds that too and reports what has changed since."""

import argparse
import html
import json
import math
import shutil
import statistics
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
CONFIDENCE = 0.99
FEWEST_ROUNDS = 8  # With fewer, even a win in every round falls short of that confidence.
SMALLEST_CHANGE = 0.02  # Where the linker happens to put code moves times by about this much.


@dataclass
class Change:
    """How one benchmark's time changed. All but the times are natural logarithms of new / old."""

    name: str
    old_time: float
    new_time: float
    rounds: list[float]
    estimate: float
    low: float
    high: float

    @property
    def verdict(self) -> str:
        if self.low <= 0 <= self.high or abs(self.estimate) < SMALLEST_CHANGE:
            return ""
        return "slower" if self.estimate > 0 else "faster"


def output_of(*command: str | Path) -> str:
    run = subprocess.run(command, cwd=ROOT, text=True, capture_output=True)
    if run.returncode != 0:
        sys.exit(f"{' '.join(map(str, command))} failed:\n{run.stderr}")
    return run.stdout


def build(source: Path) -> Path:
    if subprocess.run([source / "scripts/build", "release", "benchmarks"], stdout=sys.stderr).returncode != 0:
        sys.exit(f"Could not build the benchmarks in {source}.")
    return source / "build/release/benchmarks"


def check_out(commit: str) -> Path:
    """Copies are kept, so that comparing with the same revision again builds nothing."""
    source = ROOT / "build/bench" / commit
    if not source.exists():
        partial = source.with_suffix(".partial")
        shutil.rmtree(partial, ignore_errors=True)
        output_of("git", "clone", "--quiet", "--shared", "--no-checkout", ROOT, partial)
        output_of("git", "-C", partial, "checkout", "--quiet", "--detach", commit)
        partial.rename(source)
    return source


def names_in(suite: Path, pattern: str) -> list[str]:
    return output_of(suite, "--benchmark_list_tests", f"--benchmark_filter={pattern}").splitlines()


def time_of(suite: Path, name: str) -> float:
    """CPU time for one iteration, in nanoseconds."""
    report = output_of(suite, f"--benchmark_filter=^{name}$", "--benchmark_min_time=0.1", "--benchmark_format=json")
    result = json.loads(report)["benchmarks"][0]
    if result.get("error_occurred"):
        sys.exit(f"{name} failed in {suite}: {result['error_message']}")
    return float(result["cpu_time"] * {"ns": 1, "us": 1e3, "ms": 1e6, "s": 1e9}[result["time_unit"]])


def estimate(samples: list[float]) -> tuple[float, float, float]:
    """The Hodges-Lehmann estimate and its Wilcoxon interval, which a few disturbed rounds do not move."""
    means = sorted((a + b) / 2 for i, a in enumerate(samples) for b in samples[i:])
    ways = [1] + [0] * len(means)  # In which the ranks of the positive samples can have each sum.
    for rank in range(1, len(samples) + 1):
        ways = [count + (ways[total - rank] if total >= rank else 0) for total, count in enumerate(ways)]
    cut = 0
    while 2 * sum(ways[:cut + 2]) / sum(ways) <= 1 - CONFIDENCE:
        cut += 1
    return statistics.median(means), means[cut], means[-1 - cut]


def compare(old: Path, new: Path, names: list[str], rounds: int) -> list[Change]:
    """Each pair of runs is adjacent in time, and they take turns at going first, so that drift hits both alike."""
    times: dict[tuple[str, Path], list[float]] = {(name, suite): [] for name in names for suite in (old, new)}
    for number in range(rounds):
        print(f"Round {number + 1} of {rounds}", file=sys.stderr)
        for name in names:
            for suite in (old, new) if number % 2 == 0 else (new, old):
                times[name, suite].append(time_of(suite, name))
    changes = []
    for name in names:
        before, after = times[name, old], times[name, new]
        ratios = [math.log(b / a) for a, b in zip(before, after)]
        changes.append(Change(name, statistics.median(before), statistics.median(after), ratios, *estimate(ratios)))
    return changes


def percent(logarithm: float) -> str:
    return f"{math.expm1(logarithm):+.1%}"


def duration(nanoseconds: float) -> str:
    size, unit = next(((s, u) for s, u in ((1e9, "s"), (1e6, "ms"), (1e3, "us")) if nanoseconds >= s), (1, "ns"))
    return f"{nanoseconds / size:.2f} {unit}"


def print_table(changes: list[Change]) -> None:
    width = max(len(change.name) for change in changes)
    print(f"{'':{width}}{'old':>11}{'new':>11}{'change':>9}{f'{CONFIDENCE:.0%} interval':>20}")
    for change in changes:
        interval = f"{percent(change.low)} to {percent(change.high)}"
        print(f"{change.name:{width}}{duration(change.old_time):>11}{duration(change.new_time):>11}"
              f"{percent(change.estimate):>9}{interval:>20}  {change.verdict}".rstrip())
    verdicts = [change.verdict for change in changes]
    print(f"{verdicts.count('slower')} slower, {verdicts.count('faster')} faster, {verdicts.count('')} within noise")


def plot(changes: list[Change], title: str) -> str:
    """A row for each benchmark, with a dot for each round and a bar for the interval."""
    left, right, top, row = 260, 760, 64, 22
    bottom = top + row * len(changes)
    reach = 1.15 * max(0.05, *(max(-change.low, change.high) for change in changes))
    parts = []

    def x(logarithm: float) -> float:
        return round(left + (right - left) * (1 + max(-1, min(1, logarithm / reach))) / 2, 1)

    def text(at: float, y: float, words: str, anchor: str, colour: str = "#222") -> None:
        parts.append(f'<text x="{at}" y="{y}" text-anchor="{anchor}" fill="{colour}">{html.escape(words)}</text>')

    def line(x1: float, y1: float, x2: float, y2: float, colour: str, width: int = 1) -> None:
        parts.append(f'<line x1="{x1}" y1="{y1}" x2="{x2}" y2="{y2}" stroke="{colour}" stroke-width="{width}"/>')

    text(16, 24, title, "start")
    text(16, 44, f"Dots are rounds, and bars are {CONFIDENCE:.0%} intervals. Left is faster.", "start", "#666")
    step = next((size for size in (0.02, 0.05, 0.1, 0.2, 0.5) if reach / size <= 4), reach / 4)
    for multiple in range(-int(reach / step), int(reach / step) + 1):
        tick = math.log1p(multiple * step) if reach < 0.5 else multiple * step
        if abs(tick) <= reach:
            line(x(tick), top, x(tick), bottom, "#ddd" if multiple else "#222")
            text(x(tick), bottom + 18, f"{math.expm1(tick):+.0%}", "middle")
    for number, change in enumerate(changes):
        y = top + row * (number + 0.5)
        colour = {"slower": "#c0392b", "faster": "#1a6fb5", "": "#777"}[change.verdict]
        text(left - 12, y + 4, change.name, "end")
        parts += [f'<circle cx="{x(ratio)}" cy="{y}" r="3" fill="{colour}" opacity=".3"/>' for ratio in change.rounds]
        line(x(change.low), y, x(change.high), y, colour, 2)
        line(x(change.estimate), y - 7, x(change.estimate), y + 7, colour, 3)
        text(right + 14, y + 4, f"{percent(change.estimate)} {change.verdict}", "start", colour)
    return (f'<svg xmlns="http://www.w3.org/2000/svg" width="{right + 130}" height="{bottom + 32}" '
            'font-family="sans-serif" font-size="13">\n<rect width="100%" height="100%" fill="white"/>\n'
            + "\n".join(parts) + "\n</svg>\n")


def main() -> int:
    parser = argparse.ArgumentParser(prog="scripts/bench", description=__doc__)
    parser.add_argument("revision", nargs="?", metavar="REVISION")
    parser.add_argument("--filter", default=".", metavar="REGEX", help="run only the benchmarks that match")
    parser.add_argument("--rounds", type=int, default=12, metavar="N", help="runs of each, in each build (12)")
    parser.add_argument("--plot", type=Path, default=ROOT / "build/bench/changes.svg", metavar="FILE")
    arguments = parser.parse_args()
    if arguments.rounds < FEWEST_ROUNDS:
        parser.error(f"telling a change from noise takes at least {FEWEST_ROUNDS} rounds")
    if not arguments.revision:
        return subprocess.run([build(ROOT), f"--benchmark_filter={arguments.filter}"]).returncode

    commit = output_of("git", "rev-parse", "--verify", "--end-of-options", arguments.revision + "^{commit}").strip()
    new, old = build(ROOT), build(check_out(commit))
    new_names, old_names = names_in(new, arguments.filter), names_in(old, arguments.filter)
    names = [name for name in new_names if name in old_names]
    if not names:
        sys.exit("The two builds have no matching benchmark in common.")
    changes = compare(old, new, names, arguments.rounds)
    print_table(changes)
    if lone := sorted(set(new_names) ^ set(old_names)):
        print("In only one of the builds:", ", ".join(lone))
    arguments.plot.write_text(plot(changes, f"CPU time of the working tree, against {commit[:10]}"))
    print("The plot is", arguments.plot)
    return 0


if __name__ == "__main__":
    sys.exit(main())

#!/usr/bin/env python3
"""Times both of rex64's engines beside QEMU and Valgrind. scripts/compare builds everything and then runs this.

Emulators take turns, so that a busy spell slows them all alike. A run counts only if its output is the native run's.
"""
import argparse
import json
import os
import shlex
import subprocess
import sys
import tempfile
import time
from dataclasses import asdict, dataclass
from pathlib import Path
from statistics import geometric_mean, median
from typing import Callable

BUILD = Path(__file__).resolve().parent.parent / "build" / "release"
PEERS = {"qemu": "qemu-x86_64 -cpu max", "valgrind": "valgrind -q --tool=none"}
GROUPS = {
    "core": "Single-threaded programs",
    "vector": "Floating point, vectors and cryptography",
    "system": "Threads, processes and syscalls",
    "large": "Short runs of large programs",
}
START_UP_RUNS = 30


@dataclass(frozen=True)
class Workload:
    group: str
    name: str
    command: str


@dataclass(frozen=True)
class Cost:
    seconds: float
    megabytes: float


Row = dict[str, Cost | None]  # By emulator; None where it failed.


class Runner:
    def __init__(self, folder: Path, emulators: dict[str, str], limit: float) -> None:
        self.folder = folder
        self.emulators = emulators
        self.limit = limit

    def run(self, emulator: str, command: str, wrapper: str = "") -> tuple[float, bytes | None]:
        """The seconds that the command took, and its output if it succeeded."""
        prefix = self.emulators[emulator]
        # QEMU leaves an executed program to the host, unless that is started through QEMU again.
        environment = os.environ | {"CHILD_EMULATOR": prefix if emulator == "qemu" else ""}
        words = shlex.split(f"{wrapper} {prefix} {command}")
        start = time.perf_counter()
        done = subprocess.run(words, cwd=self.folder, env=environment, stdin=subprocess.DEVNULL, capture_output=True)
        return time.perf_counter() - start, done.stdout if done.returncode == 0 else None

    def cost(self, emulator: str, command: str, expected: bytes) -> Cost | None:
        # A child of ours would start with Python's own peak memory, so GNU time makes the child.
        with tempfile.NamedTemporaryFile("r") as kilobytes:
            wrapper = f"timeout -s KILL {self.limit} time -f %M -o {shlex.quote(kilobytes.name)}"
            seconds, output = self.run(emulator, command, wrapper)
            return Cost(seconds, int(kilobytes.read()) / 1024) if output == expected else None

    def measure(self, command: str, emulators: list[str], runs: int) -> Row:
        expected = self.run("native", command)[1]
        if expected is None:
            sys.exit(f"This fails even natively: {command}")
        row: Row = {}
        for _ in range(runs):
            for emulator in emulators:
                if emulator in row and not row[emulator]:
                    continue
                cost, best = self.cost(emulator, command, expected), row.get(emulator)
                row[emulator] = best if best and cost and best.seconds < cost.seconds else cost
        return row

    def measure_start_up(self) -> Row:
        """A static hello's median time, without the wrappers, which would take longer than it does."""
        row = self.measure("./hello", list(self.emulators), 1)
        for emulator, cost in row.items():
            if cost:
                seconds = median(self.run(emulator, "./hello")[0] for _ in range(START_UP_RUNS))
                row[emulator] = Cost(seconds, cost.megabytes)
        return row


def print_line(title: str, cells: list[str]) -> None:
    print(f"{title:18}" + "".join(f"{cell:>18}" for cell in cells), flush=True)


def print_row(title: str, row: Row, show_time: Callable[[float], str]) -> None:
    print_line(title, [f"{show_time(c.seconds)} {c.megabytes:5.1f} MB" if c else "FAILS" for c in row.values()])


def print_means(rows: list[Row]) -> None:
    """Each emulator's time as a multiple of the native one and of QEMU's, over the workloads that both ran."""
    for base in [name for name in ("native", "qemu") if name in rows[0]]:
        cells = []
        for emulator in rows[0]:
            ratios = [cost.seconds / other.seconds for row in rows if (cost := row[emulator]) and (other := row[base])]
            partial = "" if len(ratios) == len(rows) else f"({len(ratios)} of {len(rows)}) "
            cells.append(f"{partial}{geometric_mean(ratios):.2f}" if ratios else "")
        print_line(f"mean, x {base}", cells)


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="scripts/compare", description=__doc__)
    parser.add_argument("only", nargs="*", metavar="NAME", help=f"workloads, groups ({', '.join(GROUPS)}) or start-up")
    parser.add_argument("--runs", type=int, default=3, help="the best of this many counts (3)")
    parser.add_argument("--limit", type=float, default=120, help="seconds for one run (120)")
    parser.add_argument("--without", action="append", default=[], choices=["interpreter", *PEERS],
                        help="leave a column out")
    parser.add_argument("--with", action="append", default=[], dest="extra", metavar="NAME=COMMAND",
                        help="add an emulator, such as another build of rex64")
    parser.add_argument("--build", type=Path, default=BUILD, help="the build folder")
    parser.add_argument("--json", type=Path, help="also write the figures here")
    return parser.parse_args()


def main() -> int:
    arguments = parse_arguments()
    folder = arguments.build.resolve() / "bench" / "workloads"
    rex64 = shlex.quote(str(arguments.build.resolve() / "rex64"))
    others = {"interpreter": f"{rex64} --engine interpreter"} | PEERS
    emulators = {"native": "", "rex64": f"{rex64} --engine auto"}
    emulators |= {name: command for name, command in others.items() if name not in arguments.without}
    emulators |= dict(extra.split("=", 1) for extra in arguments.extra)
    runner = Runner(folder, emulators, arguments.limit)

    workloads = [Workload(*line.split("\t")) for line in (folder / "workloads.tsv").read_text().splitlines()]
    names = {"start-up", *GROUPS, *(workload.name for workload in workloads)}
    wanted = set(arguments.only) or names
    if wanted - names:
        sys.exit(f"Unknown: {' '.join(wanted - names)}. Choose from: {' '.join(sorted(names))}")

    rows: dict[str, Row] = {}
    for group, title in GROUPS.items():
        members = [workload for workload in workloads if workload.group == group and wanted & {group, workload.name}]
        if not members:
            continue
        # Valgrind would need minutes to start the children of the system group.
        columns = [name for name in emulators if (name, group) != ("valgrind", "system")]
        print(f"\n{title}")
        print_line("", columns)
        for workload in members:
            rows[workload.name] = runner.measure(workload.command, columns, arguments.runs)
            print_row(workload.name, rows[workload.name], lambda seconds: f"{seconds:.3f} s")
        print_means([rows[workload.name] for workload in members])
    if wanted >= set(GROUPS):
        print("\nAll workloads")
        print_means([{name: row.get(name) for name in emulators} for row in rows.values()])
    if "start-up" in wanted:
        print("\nStart-up")
        print_line("", list(emulators))
        rows["start-up"] = runner.measure_start_up()
        print_row("static hello", rows["start-up"], lambda seconds: f"{seconds * 1000:.1f} ms")
        print_means([rows["start-up"]])

    if arguments.json:
        arguments.json.write_text(json.dumps(rows, default=asdict, indent=2) + "\n")
    return 0 if all(row["rex64"] for row in rows.values()) else 1


if __name__ == "__main__":
    sys.exit(main())

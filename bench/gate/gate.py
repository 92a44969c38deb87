#!/usr/bin/env python3
"""Counts the interpreter's host instructions per guest instruction, by running rex64 under itself.

The exit status is 1 if a figure has grown beyond the committed baseline for this compiler.
"""

import argparse
import json
import shlex
import subprocess
import sys
import tempfile
from pathlib import Path

KERNELS = ["arithmetic", "calls", "dispatch", "memory", "floats", "vectors"]

# Two runs that differ only in length are subtracted, which leaves out start-up, decoding and the C++ library.
SHORT_RUN = 1_000_000
LONG_RUN = 2_000_000

TOLERANCE = 0.02
TOLERANCE_FOR_ANOTHER_PATCH_VERSION = 0.05


def host_instructions(build: Path, options: list[str], kernel: str, guest_instructions: int) -> int:
    with tempfile.TemporaryDirectory() as folder:
        rex64 = str(build / "rex64")
        guest = [str(build / "bench/gate/kernels"), kernel]
        inner = [rex64, *options, "--engine", "interpreter", "--max-instructions", str(guest_instructions)]
        outer = [rex64, "--deterministic", "--timeout", "300", "--status-file", "outer.json"]
        run = subprocess.run([*outer, *inner, "--status-file", "inner.json", *guest], cwd=folder, text=True,
                             stdin=subprocess.DEVNULL, capture_output=True)
        try:
            if json.loads(Path(folder, "inner.json").read_text())["reason"] == "instruction-limit":
                return int(json.loads(Path(folder, "outer.json").read_text())["instructions"])
        except (OSError, ValueError):
            pass
        sys.exit(f"The kernel {kernel} did not run to its limit:\n{run.stderr}")


def measure(build: Path, options: list[str], kernel: str) -> float:
    short, long = (host_instructions(build, options, kernel, length) for length in (SHORT_RUN, LONG_RUN))
    return round((long - short) / (LONG_RUN - SHORT_RUN), 2)


def judge(figures: dict[str, float], baseline: dict[str, float], tolerance: float) -> bool:
    print(f"{'kernel':12}{'baseline':>9}{'now':>9}{'change':>9}")
    changes = {kernel: figure / baseline[kernel] - 1 for kernel, figure in figures.items()}
    for kernel, change in changes.items():
        remark = "  SLOWER" if change > tolerance else "  faster" if change < -tolerance else ""
        print(f"{kernel:12}{baseline[kernel]:9.2f}{figures[kernel]:9.2f}{change:+9.1%}{remark}")
    if max(changes.values()) > tolerance:
        print(f"The interpreter does over {tolerance:.0%} more work. If that is intended, run scripts/gate --renew.")
    elif min(changes.values()) < -tolerance:
        print("The interpreter does less work. Keep that with scripts/gate --renew.")
    return max(changes.values()) <= tolerance


def main() -> int:
    parser = argparse.ArgumentParser(prog="scripts/gate [PRESET]", description=__doc__)
    parser.add_argument("build", type=Path, help=argparse.SUPPRESS)
    parser.add_argument("--renew", action="store_true", help="make these figures this compiler's baseline")
    parser.add_argument("--baseline", type=Path, default=Path(__file__).with_name("baseline.json"), metavar="FILE")
    parser.add_argument("--kernel", action="append", choices=KERNELS, help="measure only this one")
    parser.add_argument("--with", dest="options", type=shlex.split, default=[], metavar="WORDS",
                        help="a subcommand or options for the rex64 that is measured")
    arguments = parser.parse_args()

    build = arguments.build.resolve()
    compiler, version, level = (build / "bench/gate/compiler.txt").read_text().split()
    key = f"{compiler} {version.split('.')[0]} for {level}"
    baselines = json.loads(arguments.baseline.read_text()) if arguments.baseline.exists() else {}
    figures = {kernel: measure(build, arguments.options, kernel) for kernel in arguments.kernel or KERNELS}
    print(f"Host instructions per guest instruction, with {key}")

    if arguments.renew:
        baselines[key] = {"version": version, "figures": baselines.get(key, {}).get("figures", {}) | figures}
        arguments.baseline.write_text(json.dumps(baselines, indent=2, sort_keys=True) + "\n")
    if key not in baselines:
        print(f"{figures}\nNOT CHECKED: this compiler has no baseline. Add one with scripts/gate --renew.")
        return 0
    tolerance = TOLERANCE if baselines[key]["version"] == version else TOLERANCE_FOR_ANOTHER_PATCH_VERSION
    return 0 if judge(figures, baselines[key]["figures"], tolerance) else 1


if __name__ == "__main__":
    sys.exit(main())

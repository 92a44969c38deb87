#!/usr/bin/env python3
"""Samples the programs of programs.tsv and writes emu/interpreter/superinstruction_table.cpp."""
import argparse
import random
import re
import shlex
import shutil
import subprocess
import tempfile
import textwrap
from collections import Counter, defaultdict
from itertools import accumulate, pairwise
from pathlib import Path

Run = tuple[str, ...]

HERE = Path(__file__).resolve().parent
ROOT = HERE.parent.parent
TABLE = ROOT / "emu" / "interpreter" / "superinstruction_table.cpp"
KERNEL_BUILDS = {
    "gcc-O0": "gcc -O0", "gcc-Os": "gcc -Os", "gcc-O2": "gcc -O2", "gcc-O3": "gcc -O3", "clang-O2": "clang -O2",
    "gcc-v3": "gcc -O3 -march=x86-64-v3", "clang-v3": "clang -O3 -march=x86-64-v3",
}
HEADERS = """float/arithmetic float/compare float/convert integer/arithmetic integer/bit integer/branch integer/multiply
             integer/shift vector/arithmetic vector/logic vector/move vector/shuffle""".split()
ANCHOR = "Op<Branch, Target>"
MAX_PART_COUNT = 511
SHORT_TABLE_RUNS = 200  # For builds that check the code and do not time it.
PARTS_IN_SWITCH = 200  # With the short table. A larger switch gains less than V8 takes to compile it.
MADE_UP_RUNS = 60_000
MADE_UP_SHARE = 2  # Their weight, as a multiple of the samples'.
HOT_SPOT_DAMPING = 0.6  # A place sampled n times counts n ** this, so that a few hot loops do not take the whole table.

# From the demangler's spelling to the source's.
SPELLINGS = [
    (r"rex64::(emu::)?", ""), (r" >", ">"), (r"(\d)u?l?\b", r"\1"), (r"<void>", "<>"),
    (r"unsigned char", "u8"), (r"unsigned short", "u16"), (r"unsigned int", "u32"), (r"unsigned long", "u64"),
    (r"signed char", "i8"), (r"\bshort\b", "i16"), (r"\bint\b", "i32"), (r"\blong\b", "i64"),
    (r"(\w+) __vector\((\d+)\)", r"simd::Vector<\1, \2>"),
    (r"Addressed<((?:simd::Vector<[^>]*>|\w+)), \(Access\)0,", r"Mem<\1,"),
    (r"Addressed<((?:simd::Vector<[^>]*>|\w+)), \(Access\)1,", r"MutableMem<\1,"),
    (r"InVectorRegister<((?:simd::Vector<[^>]*>|\w+)), 256, 0>", r"Xmm<\1>"),
    (r"InVectorRegister<((?:simd::Vector<[^>]*>|\w+)), 256, 32>", r"VexXmm<\1>"),
    (r"InVectorRegister<((?:simd::Vector<[^>]*>|\w+)), 512, 32>", r"Ymm<\1>"),
    (r"Wide<0>", "ReturnAddress"), (r"Wide<\d+>", "Imm64"), (r"\(([\w:]+)\)(\d+)", r"\1{\2}"),
]


def operation_names(sampler: Path) -> dict[int, str]:
    """The C++ type of each form's operation, by the form's distance from the anchor."""
    symbols = subprocess.run(["nm", "-C", sampler], capture_output=True, text=True, check=True).stdout
    names = {}
    for address, name in re.findall(r"^(\w+) \w rex64::emu::form_of<(.*?) ?>$", symbols, re.MULTILINE):
        for pattern, replacement in SPELLINGS:
            name = re.sub(pattern, replacement, name)
        names[int(address, 16)] = name
    anchor = next(address for address, name in names.items() if name == ANCHOR)
    return {address - anchor: name for address, name in names.items()}


def sample(sampler: Path, command: str, folder: Path, names: dict[int, str]) -> Counter[tuple[str, Run]]:
    """How often each run was seen at each address."""
    output = folder / "samples"
    subprocess.run([str(sampler), str(output), *shlex.split(command)], cwd=folder, stdin=subprocess.DEVNULL,
                   stdout=subprocess.DEVNULL, check=True, timeout=600)
    lines = (line.split() for line in output.read_text().splitlines())
    return Counter((address, tuple(names.get(int(form), "plain") for form in forms)) for address, *forms in lines)


def sample_all(build: Path) -> dict[str, Counter[tuple[str, Run]]]:
    sampler = build / "sample_runs"
    names = operation_names(sampler)
    samples = {}
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        shutil.copy(HERE / "kernels.c", folder)
        shutil.copy(build / "bench" / "workloads" / "text.txt", folder)
        for name, compiler in KERNEL_BUILDS.items():
            subprocess.run([*compiler.split(), "kernels.c", "-lm", "-o", f"kernels-{name}"], cwd=folder, check=True)
        for line in (HERE / "programs.tsv").read_text().splitlines():
            if not line.startswith("#"):
                name, command = line.split("\t")
                samples[name] = sample(sampler, command, folder, names)
                print(f"{name}: {samples[name].total()} runs", flush=True)
    return samples


def weigh(samples: dict[str, Counter[tuple[str, Run]]]) -> dict[Run, float]:
    """Each program counts the same."""
    weights: dict[Run, float] = defaultdict(float)
    for counts in samples.values():
        total = sum(count ** HOT_SPOT_DAMPING * len(run) for (_, run), count in counts.items())
        for (_, run), count in counts.items():
            weights[run] += count ** HOT_SPOT_DAMPING / total
    return weights


def generalise(weights: dict[Run, float]) -> dict[Run, float]:
    """Adds made-up runs, in which each operation follows the last as often as it does in the samples.

    They stand for the programs that were not sampled, which use the same idioms in other orders.
    """
    followers: dict[str, dict[str, float]] = defaultdict(lambda: defaultdict(float))
    for run, weight in weights.items():
        for last, name in pairwise(("", *run, "")):
            followers[last][name] += weight
    odds = {last: (list(names), list(accumulate(names.values()))) for last, names in followers.items()}
    generator = random.Random(1)
    mixed = defaultdict(float, weights)
    each = MADE_UP_SHARE * sum(weights.values()) / MADE_UP_RUNS
    for _ in range(MADE_UP_RUNS):
        made_up = [""]
        while name := generator.choices(odds[made_up[-1]][0], cum_weights=odds[made_up[-1]][1])[0]:
            made_up.append(name)
        mixed[tuple(made_up[1:])] += each
    return mixed


def choose(chooser: Path, weights: dict[Run, float], budget: int) -> list[Run]:
    """Parts are the commonest operations, of those that are defined in headers."""
    totals: dict[str, float] = defaultdict(float)
    for run, weight in weights.items():
        for name in run:
            totals[name] += weight
    usable = [name for name in totals if not re.search(r"^plain$|anonymous|lambda|x87", name)]
    parts = sorted(usable, key=lambda name: -totals[name])[:MAX_PART_COUNT]
    numbers = {name: str(number) for number, name in enumerate(parts, 1)}
    samples = "\n".join(" ".join([str(weight), *(numbers.get(name, "0") for name in run)])
                        for run, weight in weights.items())
    picks = subprocess.run([chooser, str(budget)], input=samples, capture_output=True, text=True, check=True).stdout
    return [tuple(parts[int(number) - 1] for number in line.split()) for line in picks.splitlines()]


def table_source(picks: list[Run]) -> str:
    aliases: dict[str, str] = {}
    for name, _ in Counter(name for run in picks for name in run).most_common():
        definition = re.findall(r"\w+", name.split(", ")[0])
        word = next(word for word in reversed(definition) if re.match(r"bit_|[A-Z](?!ondition)", word))
        aliases[name] = f"{word.title().replace('_', '') if '_' in word else word}{len(aliases) + 1}"
    rows = [f"    run<{', '.join(aliases[name] for name in run)}>," for run in picks]
    forms = ", ".join(f"{alias}::Operation" for alias in aliases.values())
    singles = " ".join(f"run<{alias}>," for alias in list(aliases.values())[:PARTS_IN_SWITCH])
    return "\n".join([
        "// The superinstructions, most useful first. Written by scripts/train-superinstructions: do not edit.",
        "// clang-format off",
        '#include "emu/interpreter/superinstructions.hpp"',
        '#include "emu/interpreter/switch_dispatch.hpp"',
        *(f'#include "emu/isa/{header}.hpp"' for header in HEADERS),
        "\nnamespace rex64::emu {\nnamespace {\n",
        *(f"using {alias} = Part<{number}, {name}>;" for number, (name, alias) in enumerate(aliases.items(), 1)),
        "\nconstexpr auto& parts = forms<", textwrap.indent(textwrap.fill(forms, 114), "    ") + ">;",
        "\nusing TableRow = std::conditional_t<REX64_DISPATCHES_BY_SWITCH, SwitchCase, Superinstruction>;",
        "template <class... Parts>\nconstexpr TableRow run = TableRow::of<Parts...>();",
        "\nconstexpr TableRow table[] = {",
        *rows[:SHORT_TABLE_RUNS],
        "#if REX64_DISPATCHES_BY_SWITCH",
        textwrap.indent(textwrap.fill(singles, 114), "    "),
        "#elif !defined(REX64_SHORT_TABLE) && !defined(__clang_analyzer__)",
        *rows[SHORT_TABLE_RUNS:],
        "#endif\n};\n\n}  // namespace\n",
        "std::span<const Form* const> superinstruction_parts() { return parts; }",
        "std::span<const Superinstruction> superinstruction_table() { return superinstructions_of<table>(); }",
        "\n}  // namespace rex64::emu\n",
    ])


def main() -> None:
    parser = argparse.ArgumentParser(prog="scripts/train-superinstructions", description=__doc__)
    parser.add_argument("--build", type=Path, default=ROOT / "build" / "release", help="the build folder")
    parser.add_argument("--budget", type=int, default=18000, help="how many parts all superinstructions have (18000)")
    arguments = parser.parse_args()
    build = arguments.build.resolve()
    weights = generalise(weigh(sample_all(build)))
    TABLE.write_text(table_source(choose(build / "choose_runs", weights, arguments.budget)))


if __name__ == "__main__":
    main()

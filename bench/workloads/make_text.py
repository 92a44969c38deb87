"""Writes the text that workloads compress, sort and count: the same 60,000 lines every time."""
import random
import sys
from pathlib import Path

rng = random.Random(1)
words = ["".join(rng.choices("etaoinshrdlucmfw", k=rng.randint(2, 9))) for _ in range(6000)]
lines = [" ".join(words[int(6000 * rng.random() ** 3)] for _ in range(rng.randint(4, 14))) for _ in range(60000)]
Path(sys.argv[1]).write_text("\n".join(lines) + "\n")

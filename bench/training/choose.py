"""Chooses the runs of operations that save the most dispatches."""
import heapq
from collections import defaultdict
from collections.abc import Callable, Mapping

Run = tuple[str, ...]

MAX_PARTS = 7
PICKS_PER_RANKING = 250  # A pick can raise the worth of others, so all are ranked again this often.


def fewest_dispatches(run: Run, chosen: set[Run]) -> tuple[list[int], list[int]]:
    """For each place in the run, how many dispatches reach it, and how many finish the run from there."""
    size = len(run)
    before, after = list(range(size + 1)), list(range(size, -1, -1))
    spans = [(start, end) for start in range(size) for end in range(start + 1, min(start + MAX_PARTS, size) + 1)
             if end == start + 1 or run[start:end] in chosen]
    for start, end in spans:
        before[end] = min(before[end], before[start] + 1)
    for start, end in reversed(spans):
        after[start] = min(after[start], after[end] + 1)
    return before, after


def choose(weights: Mapping[Run, float], can_be_part: Callable[[str], bool], budget: int) -> list[Run]:
    """Picks greedily, by dispatches saved for each part, until the picks have `budget` parts in all."""
    runs = list(weights)
    weight_of = [weights[run] for run in runs]
    places: dict[Run, list[tuple[int, int]]] = defaultdict(list)
    for number, run in enumerate(runs):
        for start in range(len(run)):
            for end in range(start + 1, min(start + MAX_PARTS, len(run)) + 1):
                if not can_be_part(run[end - 1]):
                    break
                if end > start + 1:
                    places[run[start:end]].append((number, start))
    # What is longer than a pair and stands in only one place says little about other programs.
    candidates = [candidate for candidate, where in places.items() if len(where) >= len(candidate) - 1]

    chosen: set[Run] = set()
    picks: list[Run] = []
    dispatches = [fewest_dispatches(run, chosen) for run in runs]

    def worth(candidate: Run) -> float:
        saved = 0.0
        for number, start in places[candidate]:
            before, after = dispatches[number]
            saved += weight_of[number] * max(0, after[0] - before[start] - 1 - after[start + len(candidate)])
        return saved / len(candidate)

    ranking: list[tuple[float, Run]] = []
    while budget > 0:
        if len(picks) % PICKS_PER_RANKING == 0:
            ranking = sorted((-worth(candidate), candidate) for candidate in candidates if candidate not in chosen)
        best = heapq.heappop(ranking)[1]
        while (entry := (-worth(best), best)) > ranking[0]:
            best = heapq.heapreplace(ranking, entry)[1]
        chosen.add(best)
        picks.append(best)
        budget -= len(best)
        for number in {number for number, _ in places[best]}:
            dispatches[number] = fewest_dispatches(runs[number], chosen)
    return picks

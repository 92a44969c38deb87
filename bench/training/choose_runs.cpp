// Chooses the runs of operations that save the most dispatches: choose_runs BUDGET <SAMPLES >PICKS
//
// A line of SAMPLES is a weight and the numbers of a run's operations; zero is one that cannot be part of a pick.
// Picks are made greedily, by dispatches saved for each part, until they have BUDGET parts in all.
#include <algorithm>
#include <iostream>
#include <iterator>
#include <numeric>
#include <queue>
#include <sstream>
#include <unordered_map>

#include "emu/interpreter/superinstructions.hpp"

namespace {

using namespace rex64;
using emu::Superinstruction;

constexpr u32 picks_per_ranking = 100;  // A pick can raise the worth of others, so all are ranked again this often.

struct Span {
  u32 start;
  u32 end;
};

struct Run {
  double weight = 0;
  std::vector<u32> parts;
  std::vector<Span> handlers;  // The stretches that one dispatch covers.
  std::vector<int> before;     // For each place, the fewest dispatches that reach it,
  std::vector<int> after;      // and that finish the run from there.

  void count_dispatches() {
    std::ranges::sort(handlers, {}, &Span::start);
    before.assign(parts.size() + 1, static_cast<int>(parts.size()));
    after = before;
    before.front() = after.back() = 0;
    for (const auto [start, end] : handlers) before[end] = std::min(before[end], before[start] + 1);
    std::ranges::reverse(handlers);
    for (const auto [start, end] : handlers) after[start] = std::min(after[start], after[end] + 1);
  }
};

struct Candidate {
  struct Place {
    Run* run;
    Span span;
  };
  std::vector<Place> places;

  std::span<const u32> parts() const {
    const auto& [run, span] = places.front();
    return std::span(run->parts).subspan(span.start, span.end - span.start);
  }
  double worth() const {
    double saved = 0;
    for (const auto& [run, span] : places) {
      saved += run->weight * std::max(0, run->after.front() - run->before[span.start] - 1 - run->after[span.end]);
    }
    return saved / static_cast<double>(parts().size());
  }
};

std::vector<Run> read_runs() {
  std::vector<Run> runs;
  for (std::string line; std::getline(std::cin, line);) {
    std::istringstream words(line);
    Run& run = runs.emplace_back();
    words >> run.weight;
    run.parts.assign(std::istream_iterator<u32>(words), {});
    for (u32 i = 0; i < run.parts.size(); ++i) run.handlers.push_back({i, i + 1});
    run.count_dispatches();
  }
  return runs;
}

std::vector<Candidate> find_candidates(std::vector<Run>& runs) {
  std::unordered_map<u64, std::size_t> numbers;
  std::vector<Candidate> candidates;
  for (Run& run : runs) {
    for (u32 start = 0; start < run.parts.size(); ++start) {
      u64 key = run.parts[start];
      const u32 last = std::min<u32>(start + Superinstruction::max_parts, run.parts.size());
      for (u32 end = start + 2; key != 0 && end <= last && run.parts[end - 1] != 0; ++end) {
        key = Superinstruction::extend(key, run.parts[end - 1]);
        const auto [number, is_new] = numbers.try_emplace(key, candidates.size());
        if (is_new) candidates.emplace_back();
        candidates[number->second].places.push_back({&run, {start, end}});
      }
    }
  }
  // A long run that stands in few places says little about other programs.
  std::erase_if(candidates, [](const Candidate& each) { return each.places.size() < 1U << each.parts().size() >> 2; });
  return candidates;
}

void choose(const std::vector<Candidate>& candidates, i64 budget) {
  std::priority_queue<std::pair<double, std::size_t>> ranking;
  for (u32 picks = 0; budget > 0; ++picks) {
    if (picks % picks_per_ranking == 0) {
      ranking = {};
      for (std::size_t i = 0; i < candidates.size(); ++i) ranking.emplace(candidates[i].worth(), i);
    }
    while (candidates[ranking.top().second].worth() < ranking.top().first) {
      const std::size_t stale = ranking.top().second;
      ranking.pop();
      ranking.emplace(candidates[stale].worth(), stale);
    }
    const Candidate& best = candidates[ranking.top().second];
    for (const auto& [run, span] : best.places) {
      run->handlers.push_back(span);
      run->count_dispatches();
    }
    for (const u32 part : best.parts()) std::cout << part << ' ';
    std::cout << '\n';
    budget -= std::ssize(best.parts());
  }
}

}  // namespace

int main(int argc, char** argv) try {
  if (argc != 2) throw std::invalid_argument("usage: choose_runs BUDGET <SAMPLES >PICKS");
  std::ios::sync_with_stdio(false);
  std::vector<Run> runs = read_runs();
  choose(find_candidates(runs), std::stoll(argv[1]));
} catch (const std::exception& error) {
  std::fputs(error.what(), stderr);
  return 1;
}

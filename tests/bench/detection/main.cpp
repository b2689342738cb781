#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <string_view>

#include "bench/statistics.hpp"
#include "fixed_threshold.hpp"
#include "labels.hpp"
#include "simulation/simulation.hpp"

namespace hotkeyd::bench {
namespace {

// Seeds below this one are for tuning.
constexpr std::uint64_t kFirstReportedSeed = 1'000'000;
constexpr std::uint64_t kScenarios = 600;

using Truths = std::map<std::string, Truth>;
using Counts = std::map<Label, int>;

// How one way of flagging keys did.
struct Score {
  std::string_view name;
  Counts flagged;
  std::vector<double> delays;  // of the planted positives that were flagged

  void add(const Alarms& alarms, const Truths& truths) {
    for (const auto& [key, time] : alarms) {
      const auto found = truths.find(key);
      const Truth truth = found == truths.end() ? Truth{} : found->second;
      ++flagged[truth.label];
      if (truth.label == Label::positive && truth.onset) delays.push_back(time - *truth.onset);
    }
  }
};

struct Results {
  std::array<Score, 4> scores{Score{"hotkeyd: hot"}, Score{"hotkeyd: rising or hot"},
                              Score{"1,000/s over 1 s"}, Score{"1,000/s in 3 intervals in a row"}};
  Counts keys;
  int families = 0;
  int false_families = 0;
  double seconds = 0;
  std::vector<double> periods;
};

Alarms alarms_from(const std::vector<Change>& changes, State least) {
  Alarms alarms;
  for (const Change& change : changes)
    if (const Spell& spell = *change.spell;
        spell.kind == Kind::key && (spell.state == least || spell.state == State::hot))
      alarms.emplace(change.spell->name.head, simulation::seconds_of(change.at));
  return alarms;
}

void evaluate(std::uint64_t seed, Rhythm rhythm, Results& results) {
  const Scenario scenario = make_scenario(seed, rhythm);
  simulation::Simulation simulation(scenario.streams(), scenario.sampling, seed);
  FixedThreshold windowed(2, 1);
  FixedThreshold repeated(1, 3);
  simulation.run_until(scenario.seconds, [&](const Summary& interval) {
    windowed.take_interval(interval, simulation.now());
    repeated.take_interval(interval, simulation.now());
  });

  const Truths truths = label_keys(scenario);
  const std::array alarms{alarms_from(simulation.changes(), State::hot),
                          alarms_from(simulation.changes(), State::rising), windowed.alarms(),
                          repeated.alarms()};
  for (std::size_t i = 0; i < alarms.size(); ++i) results.scores.at(i).add(alarms.at(i), truths);
  for (const auto& [key, truth] : truths) {
    ++results.keys[truth.label];
    const bool hot = alarms.front().contains(key);
    if (hot ? truth.label >= Label::spike : truth.label == Label::positive)
      fmt::print(stderr, "seed {}: {} was {}\n", seed, key, hot ? "wrongly hot" : "missed");
  }
  // A family may be told only where some key of it is no plain negative.
  for (const Change& change : simulation.changes()) {
    const Spell& spell = *change.spell;
    if (spell.kind != Kind::family || spell.state != State::hot) continue;
    ++results.families;
    const bool founded = std::ranges::any_of(spell.keys, [&](const KeyName& key) {
      return truths.contains(key.head) && truths.at(key.head).label <= Label::between;
    });
    if (!founded) ++results.false_families;
  }
  results.seconds += scenario.seconds;
  results.periods.push_back(simulation.period());
}

std::string describe(std::vector<double> delays) {
  if (delays.empty()) return "- | -";
  std::ranges::sort(delays);
  return fmt::format("{:.2f} s | {:.2f} s", median(delays), delays[delays.size() * 95 / 100]);
}

void print(Results& results) {
  Counts& keys = results.keys;
  fmt::print("{} servers, {:.1f} hours. Sampling period: median {}, longest {}.\n",
             results.periods.size(), results.seconds / 3600, median(results.periods),
             std::ranges::max(results.periods));
  fmt::print("Families told: {}, of which {} falsely.\n", results.families, results.false_families);
  fmt::print("Keys: {} positive, {} between, {} spikes, {} busy negatives; the rest are quiet.\n\n",
             keys[Label::positive], keys[Label::between], keys[Label::spike],
             keys[Label::busy_negative]);
  fmt::print(
      "| Flagged by | Precision | Recall | Delay, median | p95 | False alarms, quiet | busy "
      "| Spikes | Between |\n|---|---|---|---|---|---|---|---|---|\n");
  for (auto& [name, flagged, delays] : results.scores) {
    const double found = flagged[Label::positive];
    const int quiet = flagged[Label::quiet_negative];
    const int busy = flagged[Label::busy_negative];
    fmt::print("| {} | {:.2f}% | {:.2f}% | {} | {} | {} | {} | {} |\n", name,
               100 * found / (found + quiet + busy), 100 * found / keys[Label::positive],
               describe(delays), quiet, busy, flagged[Label::spike], flagged[Label::between]);
  }
}

bool read_positive(std::string_view text, std::uint64_t& number) {
  const auto [end, error] = std::from_chars(text.begin(), text.end(), number);
  return error == std::errc{} && end == text.end() && number > 0;
}

}  // namespace
}  // namespace hotkeyd::bench

int main(int argc, char** argv) {
  using namespace hotkeyd::bench;
  std::uint64_t count = kScenarios;
  std::uint64_t first = kFirstReportedSeed;
  if (argc > 3 || (argc > 1 && !read_positive(argv[1], count)) ||
      (argc > 2 && !read_positive(argv[2], first))) {
    fmt::print(stderr, "usage: ./dev bench detection [SERVERS [FIRST_SEED]], both from 1 up\n");
    return 2;
  }
  fmt::print("Detection on generated traffic, seeds {} to {}.\n", first, first + count - 1);
  for (const auto& [rhythm, title] : {std::pair(Rhythm::steady, "Steady"),
                                      {Rhythm::bursty, "Bursty"},
                                      {Rhythm::batched, "Batched"}}) {
    Results results;
    for (std::uint64_t index = 0; index < count; ++index) evaluate(first + index, rhythm, results);
    fmt::print("\n{}: ", title);
    print(results);
  }
}

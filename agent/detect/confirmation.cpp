#include "detect/confirmation.hpp"

#include <algorithm>
#include <vector>

namespace hotkeyd {
namespace {

// A key is judged 170,000 times a day, so confirming takes a bound that noise almost never passes.
constexpr Strictness kConfirm{.deviations = 4};
constexpr Strictness kPlain{};

// Whether the newest span's silence is more than bad luck. Longer spans would reach back past it,
// and keep the key hot long after it has gone.
bool has_stopped(Measure measure, const Evidence& newest, const Evidence& all) {
  constexpr double kTellingSamples = 16;
  return newest.volume[measure].value == 0 &&
         samples_behind(measure, all.volume) >= kTellingSamples;
}

}  // namespace

Confirmation confirm_by_spans(Reason reason, const Past& past, const Standards& standards) {
  if (reason == Reason::stall)  // it was timed, so once is enough
    return holds(reason, past.sum(0), standards, kPlain) ? Confirmation{1, 1} : Confirmation{};
  for (std::size_t span = 1; span <= kLongestSpan; span *= 2) {
    const auto holds_in = [&](std::size_t index) {
      return holds(reason, past.sum(index * span, span), standards, kPlain);
    };
    if (holds_in(0)) {
      const int others = (holds_in(1) ? 1 : 0) + (holds_in(2) ? 1 : 0);
      const bool with_gap = span == 1 && others == 1 && holds_in(kSpansToConfirm);
      const std::size_t reach = (kSpansToConfirm * span) + (with_gap ? 1 : 0);
      if ((others == 2 || with_gap) && holds(reason, past.sum(0, reach), standards, kConfirm))
        return {span, reach};
    }
    const Evidence all = past.sum(0, kSpansToConfirm * span);
    if (!is_sparse(reason, all) || has_stopped(measure_of(reason), past.sum(0, span), all)) break;
  }
  return {};
}

bool is_ever_near(const Past& past, const Thresholds& thresholds) {
  Evidence evidence;
  for (std::size_t age = 0; age < kIntervalsKept; ++age) {
    evidence.add(past.volumes[age], past.timeline.intervals[age]);
    if (nearness(evidence, thresholds) >= 1) return true;
  }
  return false;
}

std::optional<Batches> find_batches(const Past& past, const Thresholds& thresholds) {
  const auto level = [&](std::size_t age) { return nearness(past.sum(age), thresholds); };
  // Well under the batches' own height is the noise of what goes on between them.
  double height = 0;
  const auto jumps = [&](std::size_t age) {
    return level(age) >= std::max({1.0, height / 16, 2 * level(age + 1)});
  };

  std::vector<std::size_t> starts;
  for (std::size_t age = 0; age + 2 < kIntervalsKept && starts.size() < kSpansToConfirm; ++age) {
    // Such a gap is not the client's doing.
    if (past.timeline.intervals[age].is_hidden() && level(age) < 1) return std::nullopt;
    height = std::max(height, level(age));
    if (jumps(age) && !jumps(age + 1)) starts.push_back(age);
    if (starts.empty()) return std::nullopt;
  }
  if (starts.size() < kSpansToConfirm) return std::nullopt;

  Batches batches{.older_start = starts[2], .newer_start = starts[1]};
  const double mean = nearness(batches.cycles(past), thresholds);
  std::size_t idle = 0;
  for (std::size_t age = 1; age <= batches.older_start; ++age) idle += level(age) < 0.7 * mean;
  if (4 * idle < batches.older_start) return std::nullopt;  // steady load with a hiccup
  batches.gap = (idle + 1) / 2;
  return batches;
}

bool holds_over(const Batches& batches, Reason reason, const Past& past,
                const Standards& standards) {
  const std::size_t newer = batches.newer_start;
  return reason != Reason::stall && holds(reason, batches.cycles(past), standards, kConfirm) &&
         holds(reason, past.sum(1, newer), standards, kPlain) &&
         holds(reason, past.sum(newer + 1, batches.older_start - newer), standards, kPlain);
}

}  // namespace hotkeyd

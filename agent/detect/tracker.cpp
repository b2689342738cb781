#include "detect/tracker.hpp"

#include <algorithm>
#include <chrono>

namespace hotkeyd {
namespace {

using namespace std::chrono_literals;

// A key is judged 170,000 times a day, so confirming takes a bound that noise almost never passes.
// Rising is only a hint, and has to be quick.
constexpr Strictness kConfirm{.deviations = 4};
constexpr Strictness kRise{.deviations = 2};
constexpr Strictness kPlain{};
constexpr Strictness kLinger{.part = 0.7};
constexpr double kLeastRisingSeconds = 0.075;  // in a single tick, one pipeline would do
constexpr auto kRisingLasts = 1s;
constexpr std::size_t kScoredIntervals = 20;
constexpr double kScoredSeconds = 10;

WallTime before(WallTime time, double seconds) {
  return time -
         std::chrono::duration_cast<WallTime::duration>(std::chrono::duration<double>(seconds));
}

// Whether the newest period's silence is more than bad luck. Longer periods would reach back past
// it, and keep the key hot long after it has gone.
bool has_stopped(const Evidence& newest, const Evidence& all) {
  constexpr double kTellingSamples = 16;
  const Estimate& count = all.volume.count;
  return newest.volume.count.value == 0 &&
         std::min(count.effective_samples(), count.value) >= kTellingSamples;
}

}  // namespace

void Tracker::judge_tick(const Timeline& timeline, const Standards& standards) {
  if (verdict_.heat == Heat::hot) return;
  Evidence evidence;
  for (std::size_t age = 0; age < kTicksKept; ++age) {
    evidence.add(ticks[age], timeline.ticks[age]);
    if (evidence.seconds < kLeastRisingSeconds || nearness(evidence, standards.thresholds) < 1)
      continue;
    std::vector<Reason> reasons;
    for (const Reason reason : kReasons)
      if (holds(reason, evidence, standards, kRise)) reasons.push_back(reason);
    if (reasons.empty()) continue;
    if (verdict_.heat == Heat::normal)
      verdict_ = {.heat = Heat::rising, .onset = before(timeline.now, evidence.seconds)};
    verdict_.reasons = std::move(reasons);
    verdict_.qps = evidence.rate();
    verdict_.bytes_per_second = evidence.bandwidth();
    last_sign_ = timeline.now;
    return;
  }
}

Evidence Tracker::period(const Timeline& timeline, std::size_t index, std::size_t length) const {
  return gather(intervals, timeline.intervals, index * length, length);
}

// Most trackers are under every threshold over any periods, and need no closer look.
bool Tracker::is_ever_near(const Timeline& timeline, const Thresholds& thresholds) const {
  Evidence evidence;
  for (std::size_t age = 0, length = 1; length <= kLongestPeriod; length *= 2) {
    for (; age < kPeriodsToConfirm * length; ++age)
      evidence.add(intervals[age], timeline.intervals[age]);
    if (nearness(evidence, thresholds) >= 1) return true;
  }
  return false;
}

// The shortest periods of which the last three each qualify, and together do so beyond doubt.
std::size_t Tracker::confirming_length(Reason reason, const Timeline& timeline,
                                       const Standards& standards) const {
  for (std::size_t length = 1; length <= kLongestPeriod; length *= 2) {
    const Evidence all = period(timeline, 0, kPeriodsToConfirm * length);
    bool confirmed = holds(reason, all, standards, kConfirm);
    for (std::size_t index = 0; confirmed && index < kPeriodsToConfirm; ++index)
      confirmed = holds(reason, period(timeline, index, length), standards, kPlain);
    if (confirmed) return length;
    if (!is_sparse(reason, all) || has_stopped(period(timeline, 0, length), all)) break;
  }
  return 0;
}

bool Tracker::lingers(Reason reason, std::size_t length, const Timeline& timeline,
                      const Standards& standards) const {
  for (std::size_t index = 0; index < kPeriodsToConfirm; ++index)
    if (holds(reason, period(timeline, index, length), standards, kLinger)) return true;
  return false;
}

void Tracker::judge_interval(const Timeline& timeline, const Standards& standards) {
  const Evidence last = period(timeline, 0, 1);
  interest = std::max(interest * 0.9, nearness(last, standards.thresholds));
  if (verdict_.heat == Heat::normal && last.volume.count.value == 0) return;
  if (verdict_.heat == Heat::normal && !is_ever_near(timeline, standards.thresholds)) return;

  std::vector<Reason> reasons;
  for (const Reason reason : kReasons) {
    std::size_t& length = lengths_.at(static_cast<std::size_t>(reason));
    if (const std::size_t confirming = confirming_length(reason, timeline, standards))
      length = confirming;
    else if (length != 0 && !lingers(reason, length, timeline, standards))
      length = 0;
    if (length != 0) reasons.push_back(reason);
    if (verdict_.heat == Heat::rising && holds(reason, last, standards, kPlain))
      last_sign_ = timeline.now;
  }

  if (!reasons.empty()) {
    verdict_.reasons = std::move(reasons);
    stay_hot(timeline, standards.thresholds);
  } else if (verdict_.heat == Heat::hot || timeline.now - last_sign_ >= kRisingLasts) {
    verdict_.heat = Heat::normal;
    verdict_.qps = last.rate();
  } else {
    verdict_.peak_qps = std::max(verdict_.peak_qps, last.rate());
    verdict_.peak_bytes_per_second = std::max(verdict_.peak_bytes_per_second, last.bandwidth());
  }
}

void Tracker::stay_hot(const Timeline& timeline, const Thresholds& thresholds) {
  std::size_t length = kLongestPeriod;
  for (const std::size_t confirmed : lengths_)
    if (confirmed != 0) length = std::min(length, confirmed);
  const Evidence all = period(timeline, 0, kPeriodsToConfirm * length);
  if (verdict_.heat == Heat::normal) verdict_.onset = before(timeline.now, all.seconds);
  if (verdict_.heat != Heat::hot) verdict_.peak_qps = verdict_.peak_bytes_per_second = 0;
  verdict_.heat = Heat::hot;

  // A sparse period alone is mostly noise, so such ones count only together.
  std::array<double, kPeriodsToConfirm> rates{};
  std::array<double, kPeriodsToConfirm> bandwidths{};
  for (std::size_t index = 0; index < kPeriodsToConfirm; ++index) {
    const Evidence one = period(timeline, index, length);
    rates.at(index) = (is_sparse(Reason::rate, one) ? all : one).rate();
    bandwidths.at(index) = (is_sparse(Reason::bandwidth, one) ? all : one).bandwidth();
  }
  std::ranges::sort(rates);
  std::ranges::sort(bandwidths);
  // The middle one, since the period of the onset is only partly hot.
  verdict_.qps = rates[1];
  verdict_.bytes_per_second = bandwidths[1];
  verdict_.peak_qps = std::max(verdict_.peak_qps, rates.back());
  verdict_.peak_bytes_per_second = std::max(verdict_.peak_bytes_per_second, bandwidths.back());

  const double count = period(timeline, 0, kScoredIntervals).volume.count.value;
  verdict_.score = (thresholds.count_weight * count / (thresholds.rate * kScoredSeconds)) +
                   (thresholds.rate_weight * all.rate() / thresholds.rate) +
                   (thresholds.miss_weight * all.miss_ratio() / thresholds.miss_ratio);
}

}  // namespace hotkeyd

#include "detect/tracker.hpp"

#include <algorithm>

namespace hotkeyd {
namespace {

using namespace std::chrono_literals;

constexpr Strictness kRise{.deviations = 2};  // only a hint, and has to be quick
constexpr Strictness kPlain{};
constexpr Strictness kLinger{.part = 0.7};

constexpr double kLeastRisingSeconds = 0.075;  // in a single tick, one pipeline would do
constexpr auto kRisingLasts = 1s;
constexpr auto kFirstMoments = 80ms;  // load that is there by then was there before
constexpr auto kLongestHold = 60s;
constexpr double kTellingSamples = 7;  // bad luck misses them all once in a thousand times
constexpr std::size_t kScoredIntervals = 20;
constexpr std::size_t kPresentIntervals = 4;

// The part of an interval that load at `steady` rates must have lasted.
double part_filled(const Evidence& interval, const Rates& steady) {
  return std::min(ratio(harm_of(interval.rates()), harm_of(steady)), 1.0);
}

}  // namespace

void Tracker::take_tick(const Observation* seen, const Timeline& timeline,
                        const Standards& standards) {
  forget_ended_spell();
  ticks_.advance() = seen ? seen->volume : Volume{};
  if (spell_.state == State::hot || !seen) return;

  Evidence evidence;
  double seconds_seen = 0;  // back to the oldest tick that had any of it
  for (std::size_t age = 0; age < kTicksKept; ++age) {
    evidence.add(ticks_[age], timeline.ticks[age]);
    if (!ticks_[age].empty()) seconds_seen = evidence.seconds;
    if (evidence.seconds < kLeastRisingSeconds || nearness(evidence, standards.thresholds) < 1)
      continue;
    Reasons reasons;  // within a few ticks, any slow command would have most of the CPU
    for (const ReasonRow& row : kReasons)
      if (row.measure != kCpu && holds(row.reason, evidence, standards, kRise))
        reasons.push_back(row.reason);
    if (reasons.empty()) continue;

    if (spell_.state == State::normal) {
      const Tally& tally = *seen->tally;
      spell_ = {.kind = spell_.kind, .name = std::move(spell_.name), .state = State::rising};
      spell_.onset = earlier_by(timeline.now, seconds_seen);
      spell_.traffic = tally.view(tally.count(), evidence.seconds, 0);
    }
    spell_.reasons = std::move(reasons);
    spell_.rates = evidence.rates();
    spell_.score = score_of(evidence, evidence, standards.thresholds);
    rate_now_ = spell_.rates[kRequests];
    spell_.last_sign = timeline.now;
    return;
  }
}

void Tracker::take_interval(const Observation* seen, const Timeline& timeline,
                            const Standards& standards) {
  forget_ended_spell();
  just_signed_ = false;
  intervals_.advance() = seen ? seen->volume : Volume{};
  if (seen) {
    tallies_.add(*seen->tally, timeline.intervals[0], timeline.now);
    if (seen->volume.stall_seconds > 0) stall_onset_ = seen->tally->stall_onset();
    if (!seen->pattern.empty()) pattern_ = seen->pattern;
  }
  const Past past{intervals_, timeline};
  const Thresholds& thresholds = standards.thresholds;
  rate_now_ = past.sum(0).rate(kRequests);
  interest_ = std::max(interest_ * 0.9, interest_in(past.sum(0), thresholds));
  if (spell_.state == State::normal && !(seen && is_ever_near(past, thresholds))) return;

  const std::optional<Batches> batches = find_batches(past, thresholds);
  if (batches) batch_rates_ = batches->cycles(past).rates();
  follow_batches(batches);
  const bool is_its_own = !(seen && is_another_clients(*seen->tally, past.sum(0)));
  const Signs signs =
      weigh_reasons(past, standards, seen && seen->may_confirm, is_its_own, batches);
  if (spell_.state != State::hot) {
    if (!signs.confirming) {
      keep_rising(past, standards);
      return;
    }
    begin(past, signs.reach);
  }

  ++hot_intervals_;
  since_sign_.add(intervals_[0]);
  just_signed_ = signs.any && seen;
  if (just_signed_) take_sign(past, thresholds);
  if (signs.confirming) confirmed_rates_ = spell_.rates;
  if (!signs.any) wait_for_sign(past);
}

void Tracker::stop_watching() {
  if (spell_.state == State::hot) end(State::unwatched);
  if (spell_.state == State::rising) spell_.state = State::normal;
}

void Tracker::forget_ended_spell() {
  if (spell_.end) spell_ = {.kind = spell_.kind, .name = std::move(spell_.name)};
}

void Tracker::follow_batches(const std::optional<Batches>& batches) {
  since_batch_ = batches ? 0 : since_batch_ + 1;
  if (batches) batches_ = batches;
  if (batches_ && since_batch_ > (2 * batches_->cycle_length()) + kSpansToConfirm) batches_.reset();
}

Tracker::Signs Tracker::weigh_reasons(const Past& past, const Standards& standards,
                                      bool may_confirm, bool is_its_own,
                                      const std::optional<Batches>& batches) {
  may_confirm &= is_its_own;
  Signs signs;
  const bool telling = would_show_a_sign(past.timeline.intervals[0]);
  for (const ReasonRow& row : kReasons) {
    Support& support = supports_.at(static_cast<std::size_t>(row.reason));
    auto [span, reach] =
        may_confirm ? confirm_by_spans(row.reason, past, standards) : Confirmation{};
    if (reach != 0 && (signs.reach == 0 || reach < signs.reach)) signs.reach = reach;
    if (span == 0 && may_confirm && batches && holds_over(*batches, row.reason, past, standards))
      span = 1;
    if (span != 0) support.span = span;
    if (support.span == 0) continue;
    const bool sign = span != 0 || (is_its_own && lingers(row.reason, past, standards));
    support.quiet = sign ? 0 : support.quiet + (telling ? 1 : 0);
    signs.any |= sign;
    signs.confirming |= span != 0;
  }
  if (!signs.any) return signs;

  spell_.reasons.clear();
  for (const ReasonRow& row : kReasons) {
    Support& support = supports_.at(static_cast<std::size_t>(row.reason));
    if (has_lapsed(support)) support = {};
    if (support.span != 0) spell_.reasons.push_back(row.reason);
  }
  add_reasons(spell_.all_reasons, spell_.reasons);
  return signs;
}

// When the client behind a spell stops, and another's far smaller load is left, the spell is over.
// If that load is hot too, it gets a spell of its own, so that no peak stands beside the wrong
// client.
bool Tracker::is_another_clients(const Tally& tally, const Evidence& interval) const {
  if (spell_.state != State::hot || batches_ || spell_.is_costly() || spell_.clients().empty() ||
      interval.rate(kRequests) > confirmed_rates_[kRequests] / 3)
    return false;
  const Traffic now = tally.view(tally.count(), interval.seconds, 0);
  return now.samples >= kTellingSamples && !now.clients.empty() &&
         now.clients.front().name != spell_.clients().front().name;
}

// A reason that was confirmed goes on at 70% of its threshold, so that a spell does not flicker.
// But load that is back where it was before the onset, or is a mere remnant, is not the spell's.
bool Tracker::lingers(Reason reason, const Past& past, const Standards& standards) const {
  const std::size_t span = supports_.at(static_cast<std::size_t>(reason)).span;
  const Evidence newest = past.sum(0, span);
  if (batches_ && !holds(reason, past.sum(0, batches_->cycle_length()), standards, kLinger))
    return false;
  if (holds(reason, newest, standards, kPlain)) return true;

  const Measure measure = measure_of(reason);
  const double level = confirmed_rates_[measure];
  const bool grew = measure == kRequests && before_.qps < 0.8 * level;
  return holds(reason, newest, standards, kLinger) &&
         newest.rate(measure) > std::max(level / 4, grew ? 1.15 * before_.qps : 0);
}

// In requests of this subject's size.
double Tracker::unseen_rate(const Conditions& conditions) const {
  const double size = ratio(spell_.traffic.bytes_in, spell_.traffic.count);
  return ratio(conditions.lost_requests + ratio(conditions.unread_bytes, size), conditions.seconds);
}

// Traffic that was unseen all along, such as that of other clients' TLS, is not where it went.
bool Tracker::would_show_a_sign(const Conditions& conditions) const {
  if (spell_.is_costly()) return !conditions.stood_still;  // the CPU sampler sees it regardless
  return !conditions.is_hidden() &&
         unseen_rate(conditions) - unseen_rate_at_sign_ <= spell_.rates[kRequests] / 2;
}

bool Tracker::has_lapsed(const Support& support) const {
  const std::size_t gap = batches_ ? batches_->gap : 0;
  return support.span == 0 || support.quiet > 2 * std::max(support.span, gap + 1);
}

std::size_t Tracker::shortest_span() const {
  std::size_t span = kLongestSpan;
  for (const Support& support : supports_)
    if (support.span != 0) span = std::min(span, support.span);
  return span;
}

void Tracker::keep_rising(const Past& past, const Standards& standards) {
  if (spell_.state != State::rising) return;
  const Evidence last = past.sum(0);
  for (const ReasonRow& row : kReasons)
    if (holds(row.reason, last, standards, kPlain)) spell_.last_sign = past.timeline.now;
  raise_to(spell_.peaks, last.rates());
  if (past.timeline.now - spell_.last_sign >= kRisingLasts) spell_.state = State::normal;
}

void Tracker::begin(const Past& past, std::size_t reach) {
  const std::size_t span = shortest_span();
  const bool by_batches = reach == 0;
  std::size_t oldest = reach - 1;
  if (reach == 1) {  // by a stall
    spell_.onset = stall_onset_;
    while (oldest + 1 < kIntervalsKept && past.start_of(oldest) > stall_onset_) ++oldest;
  } else if (by_batches && past.start_of(batches_->older_start) > last_end_) {
    oldest = batches_->older_start;
    spell_.onset = past.start_of(oldest);
  } else if (by_batches) {  // the earlier batches were spells of their own
    oldest = 0;
    spell_.onset = past.start_of(oldest);
  } else {
    while (oldest > 1 && past.volumes[oldest].empty()) --oldest;
    const Evidence first = past.sum(oldest);
    const double filled = part_filled(first, past.sum(0, oldest).rates());
    const WallTime estimate = earlier_by(past.start_of(oldest - 1), filled * first.seconds);
    // Ticks tell the onset better, unless it had been rising on and off for long.
    const bool rose_then =
        spell_.state == State::rising && spell_.onset >= past.start_of(oldest + span);
    spell_.onset = rose_then && spell_.onset < past.start_of(oldest - 1) ? spell_.onset : estimate;
  }
  spell_.onset = std::max(spell_.onset, last_end_);
  spell_.since_before = spell_.onset <= past.timeline.start + kFirstMoments;
  spell_.state = State::hot;
  spell_.peaks = {};

  before_ = tallies_.before(spell_.onset);
  total_ = {};
  since_sign_ = past.sum(1, oldest).volume;
  hot_intervals_ = oldest;
  highest_score_ = 0;
}

void Tracker::take_sign(const Past& past, const Thresholds& thresholds) {
  const std::size_t span = shortest_span();
  const Evidence newest = past.sum(0);
  const Rates rates_so_far = spell_.rates;
  // The interval of the onset is only partly hot, so it is left out.
  const std::size_t present = std::max(kPresentIntervals, kSpansToConfirm * span);
  Evidence now = past.sum(0, std::clamp<std::size_t>(hot_intervals_ - 1, 1, present));
  if (batches_ && span == 1) {
    for (const MeasureRow& row : kMeasures)
      now.volume[row.measure].value = batch_rates_[row.measure] * now.seconds;
  }
  spell_.rates = now.rates();
  raise_to(spell_.peaks, spell_.rates);
  // A sparse interval alone is mostly noise, and one with a batch in it is no rate.
  for (const MeasureRow& row : kMeasures)
    if (!batches_ && !is_sparse(row.measure, newest))
      spell_.peaks[row.measure] = std::max(spell_.peaks[row.measure], newest.rate(row.measure));

  spell_.score = score_of(now, past.sum(0, kScoredIntervals), thresholds);
  highest_score_ = std::max(highest_score_, spell_.score);
  spell_.traffic = tallies_.latest_since(spell_.onset);

  spell_.last_sign =
      earlier_by(past.timeline.now, (1 - part_filled(newest, rates_so_far)) * newest.seconds);
  if (const double stall = newest.volume.stall_seconds; stall > 0) {
    spell_.stall_seconds = std::max(spell_.stall_seconds, stall);
    spell_.last_sign = earlier_by(stall_onset_, -stall);
  }
  request_seconds_ = past.timeline.intervals[0].request_seconds;
  weigh_harm();
  total_.add(std::exchange(since_sign_, {}));
  unseen_rate_at_sign_ = unseen_rate(past.timeline.intervals[0]);
  missing_samples_ = 0;
}

// A stall of a second counts as a whole core, even if its CPU time went to many keys.
void Tracker::weigh_harm() {
  spell_.harm =
      std::max(harm_of(spell_.rates, request_seconds_), std::min(spell_.stall_seconds, 1.0));
}

void Tracker::wait_for_sign(const Past& past) {
  const Conditions& conditions = past.timeline.intervals[0];
  if (would_show_a_sign(conditions)) {
    const bool by_chance = conditions.sample_weight > 1 && !spell_.is_costly();
    const double requests = spell_.rates[kRequests] * conditions.seconds;
    missing_samples_ += by_chance ? requests / conditions.sample_weight : kTellingSamples;
  }
  const auto lapsed = [&](const Support& support) { return has_lapsed(support); };
  if (missing_samples_ >= kTellingSamples && std::ranges::all_of(supports_, lapsed)) {
    // These two reasons compare it with others, or with its past, which may be what has changed.
    const bool relative = std::ranges::any_of(spell_.reasons, [](Reason reason) {
      return reason == Reason::rate || reason == Reason::surge;
    });
    const double rate = past.sum(0, kSpansToConfirm * shortest_span()).rate(kRequests);
    const bool stayed = rate >= 0.75 * confirmed_rates_[kRequests] && rate > 1.15 * before_.qps;
    end(relative && stayed ? State::usual : State::cooled);
  } else if (past.timeline.now - spell_.last_sign > kLongestHold) {
    end(State::unwatched);
  }
}

void Tracker::end(State ending) {
  spell_.state = ending;
  spell_.end = spell_.last_sign = last_end_ = std::max(spell_.last_sign, spell_.onset);
  spell_.reasons = spell_.all_reasons;
  spell_.score = highest_score_;
  // From the first batch to the last is one cycle short, so batches keep their own rate.
  if (!batches_) {
    const Rates mean = Evidence{total_, seconds_between(spell_.onset, last_end_)}.rates();
    for (const MeasureRow& row : kMeasures)
      spell_.rates[row.measure] = std::min(mean[row.measure], spell_.peaks[row.measure]);
  }
  weigh_harm();
  supports_ = {};
  batches_.reset();
  tallies_.clear();
}

}  // namespace hotkeyd

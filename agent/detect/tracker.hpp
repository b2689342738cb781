#pragma once

#include <array>
#include <optional>

#include "detect/confirmation.hpp"
#include "detect/recent_tallies.hpp"
#include "model/spell.hpp"

namespace hotkeyd {

// A subject that is near enough to a threshold to be followed, and its way through a spell.
//
// Only evidence ends a spell. An interval without a sign counts against it only if the sign would
// have been seen; through any other, the spell is held as it was.
class Tracker {
 public:
  Tracker(Kind kind, KeyName name) : spell_{.kind = kind, .name = std::move(name)} {}

  // `seen` is null if nothing was done to the subject.
  void take_tick(const Observation* seen, const Timeline& timeline, const Standards& standards);
  void take_interval(const Observation* seen, const Timeline& timeline, const Standards& standards);
  void stop_watching();

  // A spell that has ended stays here until the next tick or interval.
  [[nodiscard]] Spell& spell() { return spell_; }
  [[nodiscard]] const Spell& spell() const { return spell_; }
  [[nodiscard]] const Traffic& traffic_before() const { return before_; }
  [[nodiscard]] bool has_just_shown_a_sign() const { return just_signed_; }
  [[nodiscard]] double rate_now() const { return rate_now_; }
  [[nodiscard]] const std::string& pattern() const { return pattern_; }
  // Its nearness to a threshold, fading.
  [[nodiscard]] double interest() const { return interest_; }

 private:
  // How one reason stands. It holds while `span` is not 0.
  struct Support {
    std::size_t span = 0;   // the intervals in each of the spans that confirmed it
    std::size_t quiet = 0;  // telling intervals since its last sign
  };
  struct Signs {
    bool any = false;
    bool confirming = false;
    std::size_t reach = 0;  // of the shortest confirmation by spans; 0 if only batches gave one
  };

  void forget_ended_spell();
  void follow_batches(const std::optional<Batches>& batches);
  Signs weigh_reasons(const Past& past, const Standards& standards, bool may_confirm,
                      bool is_its_own, const std::optional<Batches>& batches);
  [[nodiscard]] bool is_another_clients(const Tally& tally, const Evidence& interval) const;
  [[nodiscard]] bool lingers(Reason reason, const Past& past, const Standards& standards) const;
  [[nodiscard]] bool would_show_a_sign(const Conditions& conditions) const;
  [[nodiscard]] double unseen_rate(const Conditions& conditions) const;
  [[nodiscard]] bool has_lapsed(const Support& support) const;
  [[nodiscard]] std::size_t shortest_span() const;

  void keep_rising(const Past& past, const Standards& standards);
  void begin(const Past& past, std::size_t reach);
  void take_sign(const Past& past, const Thresholds& thresholds);
  void weigh_harm();
  void wait_for_sign(const Past& past);
  void end(State ending);

  Spell spell_;
  std::string pattern_;
  double interest_ = 0;
  double rate_now_ = 0;
  Recent<Volume, kTicksKept> ticks_;
  Recent<Volume, kIntervalsKept> intervals_;
  RecentTallies tallies_;

  std::array<Support, kReasons.size()> supports_{};
  std::optional<Batches> batches_;
  Rates batch_rates_{};
  std::size_t since_batch_ = 0;  // in intervals

  bool just_signed_ = false;
  WallTime last_end_;
  WallTime stall_onset_;  // of the latest
  double request_seconds_ = kUsualRequestSeconds;
  Traffic before_;           // the onset
  Rates confirmed_rates_{};  // when a reason last held in full
  Volume total_;             // of the spell, up to its last sign
  Volume since_sign_;
  std::size_t hot_intervals_ = 0;
  double highest_score_ = 0;
  double unseen_rate_at_sign_ = 0;
  double missing_samples_ = 0;  // that would have come since the last sign, had it gone on
};

}  // namespace hotkeyd

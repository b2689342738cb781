#include "detect/recent_tallies.hpp"

namespace hotkeyd {
namespace {

constexpr std::size_t kMostEntries = 12;
constexpr std::size_t kLatestEntries = 6;
constexpr double kEnoughSamples = 100;
constexpr std::chrono::seconds kShortlyBefore{10};

}  // namespace

void RecentTallies::add(const Tally& tally, const Conditions& conditions, WallTime end) {
  if (entries_.size() == kMostEntries) entries_.pop_back();
  entries_.push_front({tally, end, conditions.seconds, conditions.accesses});
}

Traffic RecentTallies::latest_since(WallTime onset) const {
  Tally sum;
  std::optional<WallTime> start;
  double all_accesses = 0;
  for (std::size_t taken = 0; const Entry& entry : entries_) {
    const bool enough =
        taken++ >= kLatestEntries && sum.volume()[kRequests].effective_samples() >= kEnoughSamples;
    if (enough || entry.end <= onset) break;
    sum.merge(entry.tally);
    start = earlier_by(entry.end, entry.seconds);
    all_accesses += entry.all_accesses;
  }
  if (!start) return {};
  return sum.view(sum.count(), seconds_between(std::max(*start, onset), entries_.front().end),
                  all_accesses);
}

Traffic RecentTallies::before(WallTime onset) const {
  Tally sum;
  std::optional<WallTime> end;
  WallTime start;
  for (const Entry& entry : entries_) {
    if (entry.end > onset || entry.end < onset - kShortlyBefore) continue;
    sum.merge(entry.tally);
    end = end.value_or(entry.end);
    start = earlier_by(entry.end, entry.seconds);
  }
  return end ? sum.view(sum.count(), seconds_between(start, *end), 0) : Traffic{};
}

}  // namespace hotkeyd

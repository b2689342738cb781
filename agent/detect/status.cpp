#include "detect/status.hpp"

#include <fmt/format.h>

#include "detect/coverage.hpp"
#include "detect/findings.hpp"

namespace hotkeyd {
namespace {

constexpr double kStalledSeconds = 1;
constexpr double kStrainedShare = 0.7;
constexpr double kStrainSeconds = 2.8;

}  // namespace

void Health::take_tick(const Vitals& vitals, WallTime now) {
  now_ = now;
  ticks_.advance() = {vitals.seconds, vitals.main_thread_seconds};
  total_.seconds += vitals.seconds;
  total_.main_thread_seconds += vitals.main_thread_seconds;

  const bool was_stalled = std::exchange(stalled_, vitals.stuck_seconds >= kStalledSeconds);
  if (!stalled_) return;
  if (!was_stalled) stall_ = {.onset = earlier_by(now, vitals.stuck_seconds)};
  stalled_seconds_ += vitals.stuck_seconds - std::exchange(stall_->seconds, vitals.stuck_seconds);
}

double Health::main_thread_share() const {
  Busy lately;
  for (std::size_t age = 0; age < kStrainTicks && lately.seconds < kStrainSeconds; ++age) {
    lately.seconds += ticks_[age].seconds;
    lately.main_thread_seconds += ticks_[age].main_thread_seconds;
  }
  const auto share = [](const Busy& busy) { return ratio(busy.main_thread_seconds, busy.seconds); };
  return std::min(std::max(share(lately), whole_run_ ? share(total_) : 0), 1.0);
}

bool Health::remembers(WallTime time) const { return whole_run_ || time + kEventMemory > now_; }

void Health::judge(ServerView& view) const {
  judge_coverage(view);
  view.main_thread_share = main_thread_share();
  view.totals.stalled_seconds = stalled_seconds_;

  if (view.last_exit && (!view.up || remembers(*view.last_exit)))
    view.event_warnings.push_back(
        fmt::format("The server exited at {}{}.", rfc3339(*view.last_exit),
                    view.up ? fmt::format(", and started again as pid {}", view.pid) : ""));
  if (stall_ && remembers(earlier_by(stall_->onset, -stall_->seconds))) {
    view.stall = stall_;
    view.event_warnings.push_back(fmt::format(
        "The server {} stalled for {:.1f} s from {}: its main thread answered nobody.",
        stalled_ && view.up ? "has been" : "was", stall_->seconds, rfc3339(stall_->onset)));
  }

  view.status = [&] {
    if (!view.up) return Status::exited;
    if (stalled_ || (whole_run_ && stall_)) return Status::stalled;
    if (view.main_thread_share >= kStrainedShare) return Status::strained;
    if (!view.findings.empty()) return Status::hot;
    if (view.is_partly_unseen()) return Status::blind;
    return view.saw_no_traffic() ? Status::idle : Status::calm;
  }();
}

}  // namespace hotkeyd

#include "window/stall_timer.hpp"

#include <utility>

namespace hotkeyd {
namespace {

// After a shorter stall, a moving clock is more likely the calls that had queued up behind it.
constexpr double kSecondsBeforeYielding = 1;

}  // namespace

std::optional<StallTimer::Hold> StallTimer::take(const CpuSample& sample, const Holder* holder) {
  if (sample.yielding && run_ && run_->hold.holder.kind == Kind::script) {
    if (script_before_ && script_before_->hold.holder == run_->hold.holder) run_ = script_before_;
    run_->yields = true;
  }
  // A sample that could not be read neither ends a run nor adds to it.
  if (!holder && (sample.yielding || sample.part == kCommandsPart)) return std::nullopt;
  if (!holder || sample.execution == 0) {
    run_.reset();
    script_before_.reset();
    return std::nullopt;
  }

  // After some seconds a script yields all the time, and each yield moves the server's clock.
  const bool changed =
      !run_ || (run_->yields ? run_->hold.holder != *holder : run_->execution != sample.execution);
  const bool changed_twice = std::exchange(just_changed_, changed) && changed;
  if (changed) {
    // Few samples fall in a yield. Until one does, a clock that keeps moving has to tell.
    if (is_stall(run_)) script_before_ = run_;
    if (changed_twice && sample.is_script && script_before_ &&
        script_before_->hold.holder == *holder && script_before_->seconds >= kSecondsBeforeYielding)
      run_ = script_before_;
    else
      run_ = {{*holder, earlier_by(sample.time, sample.seconds)}, sample.command};
    run_->execution = sample.execution;
  } else if (!is_stall(run_)) {
    script_before_.reset();
    if (run_->hold.holder != *holder) {
      if (run_->command != sample.command) run_->command = nullptr;
      run_->hold.holder = {Kind::command,
                           make_key_name(run_->command ? run_->command->name : "exec")};
    }
  }
  run_->cpu_seconds += sample.seconds;
  run_->seconds = seconds_between(run_->hold.onset, sample.time);
  return is_stall(run_) ? std::optional(run_->hold) : std::nullopt;
}

}  // namespace hotkeyd

#include "window/stall_timer.hpp"

#include <utility>

namespace hotkeyd {

std::optional<StallTimer::Hold> StallTimer::take(const CpuSample& sample, const Holder* holder) {
  // A sample that could not be read neither ends a run nor adds to it.
  if (!holder && (sample.yielding || sample.part == kCommandsPart)) return std::nullopt;
  if (!holder || sample.execution == 0) {
    run_.reset();
    script_before_.reset();
    return std::nullopt;
  }

  const bool changed = !run_ || run_->execution != sample.execution;
  const bool changed_twice = std::exchange(just_changed_, changed) && changed;
  if (changed) {
    // After some seconds a script yields all the time, and each yield moves the server's clock. A
    // new execution moves it only once.
    if (is_stall(run_)) script_before_ = run_;
    if (changed_twice && sample.is_script && script_before_ &&
        script_before_->hold.holder == *holder)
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
  return is_stall(run_) ? std::optional(run_->hold) : std::nullopt;
}

}  // namespace hotkeyd

#pragma once

#include <string_view>
#include <vector>

#include "model/tally.hpp"

namespace hotkeyd {

// What the windows hand to the detector. Pointers and views last until more samples come.

// One subject in a tick or an interval.
struct Observation {
  const Tally* tally;  // of the whole interval so far
  Volume volume;

  // For a key in an interval.
  std::string_view pattern;
  double slot_count = 0;  // of all the keys in its hash slot

  bool may_confirm = true;
};

// The server as a whole, in a tick or an interval.
struct Conditions {
  double seconds = 0;
  double accesses = 0;  // of all keys
  std::size_t clients = 0;
  double request_seconds = kUsualRequestSeconds;  // of CPU, outside the commands' own functions

  // What limits the meaning of a key's absence.
  double sample_weight = 1;
  double lost_requests = 0;
  double unread_bytes = 0;
  bool paused = false;
  bool stood_still = false;

  [[nodiscard]] bool is_hidden() const { return paused || stood_still; }
};

struct Observations {
  Conditions conditions;
  std::vector<Observation> subjects;
  std::vector<Observation> causes;  // commands, scripts and background work
};

// What the agent learns of a server in each tick, beside its samples.
struct Vitals {
  double seconds = 0;
  double cpu_seconds = 0;
  double main_thread_seconds = 0;
  double stuck_seconds = 0;  // for how long its main thread has made no progress
  double sample_weight = 1;
  double pushed_bytes = 0;  // to subscribers
  double look_seconds = 0;  // that the tick's look stands for, if it had one
};

}  // namespace hotkeyd

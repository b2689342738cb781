#pragma once

#include <optional>
#include <string>

#include "model/sample.hpp"
#include "model/spell.hpp"

namespace hotkeyd {

// Tells from consecutive CPU samples how long one execution has held the server.
class StallTimer {
 public:
  // Whose it is. A transaction, or a command on many keys, is no one key's.
  struct Holder {
    Kind kind = Kind::key;
    KeyName name;

    bool operator==(const Holder&) const = default;
  };
  struct Hold {
    Holder holder;
    WallTime onset;
  };

  explicit StallTimer(double stall_seconds) : stall_seconds_(stall_seconds) {}

  // Takes every sample; `holder` is null for one outside a command. Returns a hold that is a stall.
  std::optional<Hold> take(const CpuSample& sample, const Holder* holder);

 private:
  struct Run {
    Hold hold;
    const Command* command = nullptr;
    std::uint32_t execution = 0;
    double seconds = 0;
    double cpu_seconds = 0;  // not the clock's, which also runs while another process does
    bool yields = false;
  };

  [[nodiscard]] bool is_stall(const std::optional<Run>& run) const {
    return run && run->cpu_seconds >= stall_seconds_;
  }

  double stall_seconds_;
  std::optional<Run> run_;
  std::optional<Run> script_before_;  // a stall that may not have ended after all
  bool just_changed_ = false;
};

}  // namespace hotkeyd

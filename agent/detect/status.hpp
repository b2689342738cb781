#pragma once

#include <optional>

#include "detect/evidence.hpp"
#include "model/snapshot.hpp"

namespace hotkeyd {

// How the server itself is doing, apart from its keys. Time is passed in.
class Health {
 public:
  // Over a whole run, a stall is never forgotten, and strain is also judged by the run's mean.
  explicit Health(bool whole_run) : whole_run_(whole_run) {}

  void take_tick(const Vitals& vitals, WallTime now);

  // Gives the view its status and its warnings. It must have its findings and its coverage.
  void judge(ServerView& view) const;

 private:
  struct Busy {
    double seconds = 0;
    double main_thread_seconds = 0;
  };
  static constexpr std::size_t kStrainTicks = 60;

  [[nodiscard]] double main_thread_share() const;
  [[nodiscard]] bool remembers(WallTime time) const;

  bool whole_run_;
  WallTime now_;
  Recent<Busy, kStrainTicks> ticks_;
  Busy total_;
  std::optional<Stall> stall_;
  bool stalled_ = false;
  double stalled_seconds_ = 0;
};

}  // namespace hotkeyd

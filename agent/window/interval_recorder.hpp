#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "model/observation.hpp"
#include "model/sample.hpp"
#include "model/settings.hpp"
#include "window/globs.hpp"
#include "window/look_spread.hpp"
#include "window/patterns.hpp"
#include "window/stall_timer.hpp"
#include "window/summary.hpp"

namespace hotkeyd {

// Takes one server's samples into the interval that is open. Time is passed in.
class IntervalRecorder final : public SampleSink {
 public:
  explicit IntervalRecorder(const Settings& settings = {})
      : patterns_(settings.pattern_rules), stall_timer_(settings.thresholds.stall_seconds) {}

  void take_request(const RequestSample& request) override;
  void take_key(const RequestSample& request, const KeySample& key) override;
  void take_cpu(const CpuSample& sample);
  void take_blindness(int /*pid*/, const Blindness& blindness) override {
    interval_.server.add(blindness);
  }

  // Advances the interval's clock, and tells what came since the last tick.
  const Observations& tick(const Vitals& vitals);
  // Completes the interval, and tells what came in all of it.
  const Observations& close();
  void reopen();

  [[nodiscard]] const Summary& interval() const { return interval_; }

 private:
  Tally& key_tally(std::string_view captured, std::uint32_t length);
  Tally& cause_tally(Kind kind, const KeyName& name);
  Counted& command_row(const Command* command);
  Counted& client_row(const ClientAddress& client);
  StallTimer::Holder charge_command(const CpuSample& sample);
  void add_to_groups(Tally& key);

  Patterns patterns_;
  Globs globs_;
  LookSpread look_spread_;
  StallTimer stall_timer_;
  double request_seconds_ = kUsualRequestSeconds;
  std::size_t intervals_closed_ = 0;
  Summary interval_;
  Observations observations_;
  double accesses_at_tick_ = 0;
  double sample_weight_ = 1;
  bool stood_still_ = false;
  bool owes_replies_ =
      false;  // nothing was answered since a request was left waiting, as by CLIENT PAUSE
};

}  // namespace hotkeyd

#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "model/observation.hpp"
#include "model/sample.hpp"
#include "window/patterns.hpp"
#include "window/summary.hpp"

namespace hotkeyd {

// Takes one server's samples into the interval that is open. Time is passed in.
class IntervalRecorder final : public SampleSink {
 public:
  explicit IntervalRecorder(std::vector<std::string> pattern_rules = {})
      : patterns_(std::move(pattern_rules)) {}

  void take_request(const RequestSample& request) override;
  void take_key(const RequestSample& request, const KeySample& key) override;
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
  void add_to_groups(Tally& key);

  Patterns patterns_;
  std::size_t intervals_closed_ = 0;
  Summary interval_;
  Observations observations_;
  double accesses_at_tick_ = 0;
  double sample_weight_ = 1;
  bool stood_still_ = false;
};

}  // namespace hotkeyd

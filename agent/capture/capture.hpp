#pragma once

#include <chrono>
#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "capture/decoder.hpp"
#include "capture/probes.hpp"
#include "capture/sampling_control.hpp"
#include "model/sample.hpp"
#include "model/settings.hpp"

namespace hotkeyd {

// The capture stage: from the servers' sockets to samples.
class Capture {
 public:
  Capture(const Settings& settings, SampleSink& sink);

  // Counting starts here. The server's Unix sockets are listed afterwards, so that none slips
  // between the list and the start.
  void watch(int pid, std::uint16_t port);
  void set_older_sockets(int pid, std::vector<std::uint64_t> inodes);
  void unwatch(int pid);

  // Returns how soon to drain again, at the latest.
  std::chrono::milliseconds drain();
  // What the window and the server's clock saw since the last call.
  struct Activity {
    double seconds = 0;
    double server_cpu_seconds = 0;
    double samples = 0;
  };
  void regulate(int pid, const Activity& activity);
  // Stops counting, and delivers all that is under way.
  void finish();

  [[nodiscard]] std::string_view hook_name() const { return probes_.hook_name(); }

 private:
  struct Watched {
    hk_server* shared = nullptr;
    hk_server_counters seen{};
    SamplingControl control;
    std::vector<std::uint64_t> older_sockets;
  };

  void report_blindness(int pid, Watched& watched);

  SampleSink& sink_;
  std::optional<std::uint32_t> fixed_period_;
  Decoder decoder_;
  Probes probes_;
  std::map<int, Watched> watched_;
};

}  // namespace hotkeyd

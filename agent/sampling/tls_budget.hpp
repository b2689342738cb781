#pragma once

#include <cstdint>

namespace hotkeyd {

// Says when one server's uprobes may be on. Their cost is measured, as it differs tenfold between
// machines: it is the CPU time beyond what the same encrypted bytes take without them.
class TlsBudget {
 public:
  struct Usage {
    double seconds = 0;
    double server_cpu_seconds = 0;
    double wire_bytes = 0;
  };

  // `probed` includes the time that it takes to remove the probes.
  void update(const Usage& usage, bool probed);
  [[nodiscard]] bool allows_probes() const { return credit_ > 0; }

 private:
  static constexpr double kMostCredit = 0.1;

  double credit_ = kMostCredit;  // seconds of the server's CPU time
  // Without probes, and fading.
  double plain_cpu_seconds_ = 0;
  double plain_bytes_ = 0;
};

}  // namespace hotkeyd

#include "sampling/tls_budget.hpp"

#include <algorithm>
#include <cmath>

namespace hotkeyd {
namespace {

constexpr double kShareOfServer = 0.015;  // of the 3% promised; the socket hook has the rest
constexpr double kShareOfCore = 0.003;
constexpr double kMemorySeconds = 2;
// A change in the traffic could make the probes look free.
constexpr double kLeastOverhead = 0.25;

}  // namespace

void TlsBudget::update(const Usage& usage, bool probed) {
  const double cpu = usage.server_cpu_seconds;
  credit_ += std::max(kShareOfServer * cpu, kShareOfCore * usage.seconds);
  if (!probed) {
    const double kept = std::exp(-usage.seconds / kMemorySeconds);
    plain_cpu_seconds_ = (plain_cpu_seconds_ * kept) + cpu;
    plain_bytes_ = (plain_bytes_ * kept) + usage.wire_bytes;
  } else if (usage.wire_bytes > 0) {
    const double plain =
        plain_bytes_ > 0 ? usage.wire_bytes * plain_cpu_seconds_ / plain_bytes_ : 0;
    credit_ -= std::max(cpu - plain, kLeastOverhead * cpu);
  }
  credit_ = std::min(credit_, kMostCredit);
}

}  // namespace hotkeyd

#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "model/snapshot.hpp"

namespace hotkeyd {

// Keeps the agent itself within its CPU and memory: it samples less and, failing that, pauses.
class Governor {
 public:
  struct Budget {
    std::optional<double> cpu_share;  // of a core
    double memory_bytes = 0;
  };
  struct Usage {
    double seconds = 0;
    double cpu_seconds = 0;
    double memory_bytes = 0;
  };

  void update(const Usage& usage, const Budget& budget);
  [[nodiscard]] const Restraint& restraint() const { return restraint_; }

 private:
  Restraint restraint_;
  Usage pending_;
  double seconds_in_state_ = 0;
  double overdraft_ = 0;
};

// The most that any one server may have of `total`, so that those who ask less get all they ask.
double fair_share(std::vector<double> demands, double total);

}  // namespace hotkeyd

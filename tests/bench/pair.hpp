#pragma once

#include <vector>

#include "load.hpp"

// Before-and-after runs wander by 10% on a shared machine. Two servers that take turns on one core
// every few milliseconds meet the same noise, so the ratio of their costs holds still.
namespace hotkeyd::bench {

struct Cost {
  double cpu_seconds = 0;
  double commands = 0;

  double per_command() const { return cpu_seconds / commands; }
};

struct Round {
  Cost watched;
  Cost twin;
};
using Rounds = std::vector<Round>;

double median_of(const Rounds& rounds, double (*figure)(const Round&));

// The watched server's CPU per command over its twin's. A median would hide a cost that falls on
// only a few rounds, as that of looks does.
double ratio_of_sums(const Rounds& rounds);

class Pair {
 public:
  Pair(const Server& watched, const Server& twin, const Workload& workload)
      : stream_(workload.stream()),
        watched_{watched, {watched, workload, stream_}},
        twin_{twin, {twin, workload, stream_}} {}

  Rounds alternate(Seconds length);
  Load& watched_load() { return watched_.load; }
  Load& twin_load() { return twin_.load; }

 private:
  struct Side {
    Cost burst();

    const Server& server;
    Load load;
    Seconds cpu_time{};
    std::uint64_t commands = 1;
  };

  Stream stream_;
  Side watched_;
  Side twin_;
};

}  // namespace hotkeyd::bench

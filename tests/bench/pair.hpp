#pragma once

#include <vector>

#include "load.hpp"

// Before-and-after runs wander by 10% on a shared machine. Two servers that take turns on one core
// every few milliseconds meet the same noise, so the ratio of their costs holds still.
namespace hotkeyd::bench {

struct Cost {
  double cpu_seconds = 0;
  double commands = 0;
  double busy = 0;  // the CPU time over the length of the burst

  double per_command() const { return cpu_seconds / commands; }
};

struct Round {
  Cost watched;
  Cost twin;
};
using Rounds = std::vector<Round>;

double median_of(const Rounds& rounds, double (*figure)(const Round&));

// Two estimates of the watched server's CPU per command over its twin's. The median shrugs off
// noise, but would also hide a cost that falls on only a few rounds.
using Estimator = double (*)(const Rounds&);
double median_of_ratios(const Rounds& rounds);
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
    Seconds length{1};
    std::uint64_t commands = 1;
  };

  Stream stream_;
  Side watched_;
  Side twin_;
};

}  // namespace hotkeyd::bench

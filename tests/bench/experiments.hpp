#pragma once

#include <string>
#include <vector>

#include "watchers.hpp"

namespace hotkeyd::bench {

// A watcher that works in bursts is measured so many times as long, to take in several of them.
constexpr int kLongerForBursts = 3;

struct Plan {
  std::string agent_program;
  std::vector<Watcher> watchers;
  std::vector<Workload> workloads;
  Seconds settle;   // under load before measuring, for the sampler to find its rate
  Seconds measure;  // for each cell of the overhead table
};

// Each prints one Markdown table, a row at a time.

// The watched server's extra CPU per command, against an identical server on the same core.
void measure_overhead(const Plan& plan, const Server& watched, const Server& twin);

// hotkeyd's count of a key with 2% of the traffic, and its own cost, at continuous saturation.
void measure_accuracy(const Plan& plan, const Server& watched);

// What the host-wide hook costs a process that is not watched. Both servers pay that, so the
// overhead table leaves it out.
void measure_bystander(const Plan& plan, const Server& watched);

}  // namespace hotkeyd::bench

#pragma once

#include <map>
#include <string>
#include <vector>

#include "cells.hpp"
#include "watchers.hpp"

namespace hotkeyd::bench {

constexpr std::size_t kPlantedOneIn = 50;

struct Plan {
  std::string agent_program;
  std::string redis_program;
  int server_core = 0;
  std::vector<Cell> cells;
  std::vector<Peer> peers;
  Seconds measure;  // for each cell of the grid
};

// What a hook costs any process.
struct HookCost {
  Seconds entry;  // for each socket call
  Seconds stall;  // of another core, for one attach and detach
};
using EntryCosts = std::map<std::string, HookCost>;  // by the hook's name

// Each prints one Markdown table, a row at a time.

// What the host-wide hook costs a process that is not watched.
EntryCosts measure_bystander(const Plan& plan);

// The watched server's extra CPU per command, against an identical server on the same core. Both
// pay for the hook's entries and stalls, so those are added from `entry_costs`.
void measure_grid(const Plan& plan, const EntryCosts& entry_costs);

// How long `redis-cli --hotkeys` takes on a busy server, and what it finds, beside hotkeyd.
void measure_scan(const Plan& plan);

}  // namespace hotkeyd::bench

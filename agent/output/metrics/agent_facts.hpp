#pragma once

#include <cstdint>
#include <string>

namespace hotkeyd {

// What the agent says of itself in a scrape.
struct AgentFacts {
  std::string version;
  double cpu_seconds = 0;
  double resident_bytes = 0;
  std::uint64_t dropped_log_lines = 0;
};

AgentFacts read_agent_facts();

}  // namespace hotkeyd

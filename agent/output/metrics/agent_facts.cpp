#include "output/metrics/agent_facts.hpp"

#include "base/log.hpp"
#include "base/own_usage.hpp"

namespace hotkeyd {

AgentFacts read_agent_facts() {
  return {HOTKEYD_VERSION, process_cpu_seconds(), resident_bytes(), log::dropped_lines()};
}

}  // namespace hotkeyd

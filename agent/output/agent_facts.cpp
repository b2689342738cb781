#include "output/agent_facts.hpp"

#include <unistd.h>

#include <ctime>
#include <fstream>

namespace hotkeyd {

AgentFacts read_agent_facts() {
  double mapped_pages = 0;
  double resident_pages = 0;
  std::ifstream("/proc/self/statm") >> mapped_pages >> resident_pages;
  return {.version = HOTKEYD_VERSION,
          .cpu_seconds = static_cast<double>(std::clock()) / CLOCKS_PER_SEC,
          .resident_bytes = resident_pages * static_cast<double>(sysconf(_SC_PAGESIZE))};
}

}  // namespace hotkeyd

#include "base/own_usage.hpp"

#include <unistd.h>

#include <fstream>

namespace hotkeyd {

std::optional<double> clock_seconds(clockid_t clock) {
  timespec time{};
  if (clock_gettime(clock, &time) != 0) return std::nullopt;
  return static_cast<double>(time.tv_sec) + (static_cast<double>(time.tv_nsec) / 1e9);
}

double process_cpu_seconds() { return clock_seconds(CLOCK_PROCESS_CPUTIME_ID).value_or(0); }
double thread_cpu_seconds() { return clock_seconds(CLOCK_THREAD_CPUTIME_ID).value_or(0); }

double resident_bytes() {
  double mapped_pages = 0;
  double resident_pages = 0;
  std::ifstream("/proc/self/statm") >> mapped_pages >> resident_pages;
  return resident_pages * static_cast<double>(sysconf(_SC_PAGESIZE));
}

}  // namespace hotkeyd

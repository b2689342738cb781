#pragma once

#include <ctime>
#include <optional>

// What the agent itself uses.
namespace hotkeyd {

std::optional<double> clock_seconds(clockid_t clock);
double process_cpu_seconds();
double thread_cpu_seconds();
double resident_bytes();

}  // namespace hotkeyd

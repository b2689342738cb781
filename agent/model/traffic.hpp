#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "names/key_name.hpp"

namespace hotkeyd {

// One row of a breakdown. Lists of these are ordered by count, largest first.
struct Part {
  std::string name;  // raw bytes
  double count = 0;
  double cpu_share = 0;  // in a server's rankings only
};

// What was done to a key, or to a group of keys, over some time. Counts are estimates of the true
// totals, already scaled for sampling; outputs round them to whole numbers.
struct Traffic {
  double seconds = 0;
  double count = 0;
  double samples = 0;  // how many the count rests on; infinite without sampling
  double qps = 0;
  double qps_at_least = 0;  // the lower confidence bound; equals qps without sampling
  double share = 0;         // of all key accesses on the server
  double reads = 0;
  double writes = 0;
  double bytes_in = 0;

  // From replies. Where some were unpaired, these are scaled up from the paired ones.
  double bytes_out = 0;
  double lookups = 0;  // reads whose reply tells whether the key exists
  double misses = 0;
  double errors = 0;
  double redirects = 0;
  std::uint64_t largest_reply = 0;
  std::optional<double> reply_seconds;  // mean time from request read to reply written

  std::optional<int> slot;  // unknown for a name over 8 KiB without a hash tag
  std::vector<Part> commands;
  std::vector<Part> clients;       // by address; "unix" for a Unix socket
  std::vector<Part> client_names;  // only the accesses for which it was seen
  std::vector<Part> databases;     // likewise

  // From the CPU sampler. The parts count its samples.
  double cpu_share = 0;  // in cores; for a key, also within scripts
  double cpu_samples = 0;
  std::vector<Part> cpu_commands;
  std::vector<Part> cpu_clients;
  std::vector<KeyName> cpu_keys;  // that a script or a command spent it on, the most first
};

// Zero where there is nothing to divide by, as in the first snapshot of a run.
inline double ratio(double part, double whole) { return whole > 0 ? part / whole : 0; }

}  // namespace hotkeyd

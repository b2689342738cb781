#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "model/trend.hpp"
#include "model/verdict.hpp"
#include "names/key_name.hpp"

// What every output reads. Counts are estimates of the true totals, already scaled for sampling;
// outputs round them to whole numbers.
namespace hotkeyd {

// One row of a breakdown. Lists of these are ordered by count, largest first.
struct Part {
  std::string name;  // raw bytes
  double count = 0;
};

struct KeyView {
  KeyName name;
  double count = 0;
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

  Verdict verdict;
  std::string advice;  // one printable line for a hot key; never holds a key's name
};

// A key that may be unremarkable here, yet hot when its rates on many servers are added up.
struct Candidate {
  KeyName name;
  double qps = 0;
};

// Users alert on this rate, so a key above it is never left out for being one of a crowd.
inline constexpr double kAlertingQps = 1000;

struct PatternView {
  std::string pattern;  // raw bytes; holds nothing that masking would hide
  double count = 0;
  double share = 0;
  bool dominant = false;
};

struct SlotView {
  int slot = 0;
  double count = 0;
  double share = 0;
  bool hot = false;
};

// How much of the traffic the figures rest on.
struct Coverage {
  double sample_ratio = 1;      // commands parsed, over commands estimated
  double parsed_bytes = 0;      // of requests
  double lost_samples = 0;      // commands parsed but dropped, because the agent fell behind
  double unparsed_bytes = 0;    // of requests
  double unpaired_replies = 0;  // commands counted without their reply
  double encrypted_bytes = 0;   // of requests
  double paused_seconds = 0;    // in which the agent took no samples: over budget, or suspended
};

// Since the server was first watched. These never fall.
struct Totals {
  std::map<std::string, double> commands;  // by name; unknown ones under "other"
  Coverage coverage;
  double bytes_out = 0;
  std::uint64_t hot_spells = 0;
};

// A key's time of being confirmed hot.
struct Spell {
  KeyView key;  // its figures when it was last hot; the verdict has every reason of the spell
  std::optional<WallTime> end;
};

struct ServerView {
  std::string server;  // the label; printable
  int pid = 0;
  bool up = true;      // false once it has exited
  double seconds = 0;  // what the counts below span
  double commands = 0;
  double bytes_in = 0;
  double bytes_out = 0;
  double cpu_share = 0;  // the server's own CPU time, in cores
  Coverage coverage;
  std::vector<KeyView> keys;  // the top by count, the top by bytes and all hot ones, by count
  std::vector<Candidate> candidates;  // busiest first, whatever --top is; for metrics only
  std::vector<PatternView> patterns;
  std::vector<SlotView> slots;
  std::vector<Part> command_mix;
  std::vector<Part> clients;
  std::vector<Spell> spells;  // going on, or ended in the last two minutes; one for each key
  Totals totals;
  Trend load;                 // of all commands
  std::vector<Trend> trends;  // of up to 64 keys, the highest recent peak first
  std::string program;        // such as "redis-server"; printable
  bool uses_io_uring = false;
  std::string tls_obstacle;  // why --tls cannot read it, and the remedy
};

// What the agent does to stay within its own budget.
struct Restraint {
  std::uint32_t slowdown = 1;  // it takes this many times fewer samples
  bool paused = false;
  std::uint64_t pauses = 0;
};

struct Snapshot {
  WallTime taken;
  double duration_seconds = 0;  // the window so far, or the whole of a --duration run
  std::string hook;             // "socket" or "syscall"
  std::vector<ServerView> servers;
  Restraint restraint;
};

// A change of a key's state. A key that cools has Heat::normal in `to`.
struct Change {
  std::string server;
  Heat from = Heat::normal;
  Heat to = Heat::normal;
  WallTime at;
  double qps = 0;  // over the moments that decided, not over the window
  KeyView key;
};

}  // namespace hotkeyd

#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "model/cpu_part.hpp"
#include "model/spell.hpp"
#include "model/trend.hpp"
#include "names/key_name.hpp"

// What every output reads. All verdicts in it are final: outputs only render them.

namespace hotkeyd {

struct KeyView : Traffic {
  KeyName name;
  State state = State::normal;  // or rising, or hot; in a --duration run, a key stays hot
  SpellPtr spell;               // behind that state; for a normal key, one that has lately ended
  std::string advice;  // its spell's; or, if its commands are slow but not yet harmful, on those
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
  double cpu_share = 0;
};

struct SlotView {
  int slot = 0;
  double count = 0;
  double share = 0;
  bool hot = false;
};

// How much of the traffic the figures rest on.
struct Coverage {
  double sample_ratio = 1;       // commands parsed, over commands estimated
  double parsed_bytes = 0;       // of requests
  double lost_samples = 0;       // commands parsed but dropped, because the agent fell behind
  double unparsed_bytes = 0;     // of requests
  double unpaired_replies = 0;   // commands counted without their reply
  double encrypted_bytes = 0;    // of requests
  double paused_seconds = 0;     // in which the agent took no samples: over budget, or suspended
  double unparsed_commands = 0;  // at least
  double unprobed_seconds = 0;   // that no look stands for, as uprobes could not be afforded
  double missed_share = 0;       // of the bytes, which came in bursts between looks
  double unseen_share = 0;       // of the requests, by all these causes together
};

// Since the server was first watched. These never fall.
struct Totals {
  std::map<std::string, double> commands;  // by name; unknown ones under "other"
  Coverage coverage;
  double bytes_out = 0;
  std::uint64_t hot_spells = 0;  // of keys
  double stalled_seconds = 0;
};

// A server's status is the first of these that applies.
enum class Status : std::uint8_t { exited, stalled, strained, hot, blind, idle, calm };

constexpr std::string_view name_of(Status status) {
  return std::array{"exited", "stalled", "strained", "hot", "blind", "idle", "calm"}.at(
      static_cast<std::size_t>(status));
}

// From this share of unseen traffic on, an absence of hot keys proves nothing.
inline constexpr double kMaterialShare = 0.01;

// A time in which the server's main thread answered nobody.
struct Stall {
  WallTime onset;
  double seconds = 0;
};

// What is known of a server from outside.
struct ServerFacts {
  std::string server;  // the label; printable
  int pid = 0;
  std::string program;  // such as "redis-server"; printable
  bool up = true;       // false once it has exited
  bool cluster = false;
  bool uses_io_uring = false;
  std::string tls_obstacle;  // why --tls cannot read it, and the remedy
  std::string cpu_obstacle;  // why CPU cannot be told by key and command
  std::optional<WallTime> last_exit;
};

struct ServerView : ServerFacts {
  Status status = Status::calm;
  std::vector<SpellPtr> findings;  // worst first; in a --duration run, then those that have ended
  std::vector<SpellPtr> spells;    // the findings, the keys that they cover, and those lately ended
  std::optional<Stall> stall;      // the latest, for as long as spells are kept
  double main_thread_share = 0;    // of a core, over the time that decided the status

  // Sentences: why the view is not clear, and what has lately happened to the server.
  std::vector<std::string> coverage_warnings;
  std::vector<std::string> event_warnings;

  double seconds = 0;  // what the counts below span
  double commands = 0;
  double bytes_in = 0;
  double bytes_out = 0;
  double cpu_share = 0;  // the server's own CPU time, in cores
  Coverage coverage;

  CpuParts cpu_parts{};          // in cores; they add up to the main thread's CPU
  double cpu_sampled_share = 1;  // of that CPU, by the number of ticks that came
  std::string cpu_warning;       // a sentence, where CPU is not told by key and command

  std::vector<KeyView> keys;  // the top by count, by bytes and by CPU, and all hot ones; by count
  std::vector<Candidate> candidates;  // busiest first, whatever --top is; for metrics only
  std::vector<PatternView> patterns;
  std::vector<SlotView> slots;
  std::vector<Part> command_mix;
  std::vector<Part> clients;

  Totals totals;
  Trend load;                                          // of all commands
  std::array<Trend, kCpuPartNames.size()> cpu_trends;  // in cores
  std::vector<Trend> trends;  // of up to 64 keys, the highest recent peak first

  // Nothing arrived at all, readable or not.
  [[nodiscard]] bool saw_no_traffic() const { return commands <= 0 && coverage.unseen_share <= 0; }
  [[nodiscard]] bool attributes_cpu() const { return cpu_warning.empty(); }
  [[nodiscard]] bool is_partly_unseen() const { return coverage.unseen_share >= kMaterialShare; }
  [[nodiscard]] std::size_t keys_that_are(State state) const {
    return std::ranges::count(keys, state, &KeyView::state);
  }
};

// Orders servers by how much they need a look: the kind of trouble, then its degree.
inline std::pair<int, double> trouble_of(const ServerView& server) {
  // One that has exited stays listed for long, and must not hide another's incident.
  constexpr std::array kFromLeast{Status::idle, Status::calm,     Status::blind,  Status::exited,
                                  Status::hot,  Status::strained, Status::stalled};
  const auto kind =
      static_cast<int>(std::ranges::find(kFromLeast, server.status) - kFromLeast.begin());
  if (!server.findings.empty()) return {2 * kind, server.findings.front()->harm};
  const bool stirring = !server.spells.empty() || server.keys_that_are(State::rising) > 0;
  return {(2 * kind) + (stirring && server.status > Status::hot ? 1 : 0),
          harm_of({ratio(server.commands, server.seconds)})};
}

// Of a spell among the findings, from 1.
inline std::optional<std::size_t> rank_of(const Spell& spell, std::span<const SpellPtr> findings) {
  for (std::size_t place = 0; place < findings.size(); ++place)
    if (findings[place]->is_same_as(spell)) return place + 1;
  return std::nullopt;
}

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
  double attached_seconds = 0;  // for which the hook has been attached, since the start
  std::uint64_t looks = 0;
  std::map<std::string, bool> failing;  // for each output in use that can fail
};

// A subject has a new state, or has become a finding now that its family no longer covers it.
struct Change {
  std::string server;
  Status status = Status::calm;
  WallTime at;
  State from = State::normal;
  SpellPtr spell;
  std::optional<std::size_t> rank;
  double qps = 0;  // now, which for a spell that ends is not the spell's rate
};

}  // namespace hotkeyd

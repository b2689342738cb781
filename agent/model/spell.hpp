#pragma once

#include <array>
#include <chrono>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/time.hpp"
#include "model/measure.hpp"
#include "model/traffic.hpp"
#include "names/key_name.hpp"

namespace hotkeyd {

// What can be hot: the subject of a spell.
enum class Kind : std::uint8_t { key, family, slot, command, script, background };
inline constexpr auto kKindNames =
    std::to_array<std::string_view>({"key", "family", "slot", "command", "script", "background"});

// The other kinds are known only from the CPU sampler, which counts no requests or bytes.
constexpr bool is_on_the_wire(Kind kind) { return kind <= Kind::slot; }

// Why it is hot. The history stores these by their place, so new ones go last.
enum class Reason : std::uint8_t { rate, bandwidth, misses, surge, cpu, stall };

struct ReasonRow {
  Reason reason;
  std::string_view name;
  Measure measure;
};

inline constexpr std::array kReasons{
    ReasonRow{Reason::rate, "rate", kRequests},
    ReasonRow{Reason::bandwidth, "bandwidth", kBytes},
    ReasonRow{Reason::misses, "misses", kRequests},
    ReasonRow{Reason::surge, "surge", kRequests},
    ReasonRow{Reason::cpu, "cpu", kCpu},
    ReasonRow{Reason::stall, "stall", kCpu},
};

using Reasons = std::vector<Reason>;  // in the order of kReasons

inline void add_reasons(Reasons& reasons, const Reasons& more) {
  for (const Reason reason : more)
    if (const auto place = std::ranges::lower_bound(reasons, reason);
        place == reasons.end() || *place != reason)
      reasons.insert(place, reason);
}

//   normal <-> rising -> hot -> cooled      it was seen to fall
//                            -> usual       it did not fall, but no longer stands out
//                            -> unwatched   nothing more was seen, as after the server's exit
enum class State : std::uint8_t { normal, rising, hot, cooled, usual, unwatched };
inline constexpr auto kStateNames =
    std::to_array<std::string_view>({"normal", "rising", "hot", "cooled", "usual", "unwatched"});

constexpr std::string_view name_of(Kind kind) { return kKindNames.at(std::size_t(kind)); }
constexpr std::string_view name_of(State state) { return kStateNames.at(std::size_t(state)); }
constexpr std::string_view name_of(Reason reason) { return kReasons.at(std::size_t(reason)).name; }

constexpr Measure measure_of(Reason reason) { return kReasons.at(std::size_t(reason)).measure; }

// One subject's time of being hot, from its first sign on. The worst ones are the server's
// findings.
struct Spell {
  Kind kind = Kind::key;
  KeyName name;  // the key, the pattern, the slot's number, and so on
  State state = State::normal;
  Reasons reasons;      // that hold now; once it has ended, all that it had
  Reasons all_reasons;  // so far
  double score = 0;
  double harm = 0;

  WallTime onset;
  bool since_before = false;  // it was going on when watching began
  WallTime last_sign;
  std::optional<WallTime> end;  // the last sign, once it is clear that no more will come

  Rates rates{};  // at its latest signs; once it has ended, over all of it
  Rates peaks{};
  double stall_seconds = 0;  // the longest
  Traffic traffic;           // at its latest signs, and never from before its onset
  std::string advice;        // one printable line; never holds a key's name

  std::vector<KeyName> keys;  // that it covers, the heaviest first
  std::size_t key_count = 0;  // including those that the list has no room for
  // The family that speaks for this key, which is then no finding of its own.
  std::optional<KeyName> family;
  bool was_finding = false;  // at any time

  // Whether it is the cost of its commands that makes it hot, rather than their number or size.
  [[nodiscard]] bool is_costly() const {
    constexpr double kCostlySeconds = 20e-6;
    return std::ranges::count(reasons, kCpu, measure_of) != 0 &&
           (stall_seconds > 0 || rates[kCpu] >= kCostlySeconds * rates[kRequests]);
  }
  // Who and what is behind it: by CPU if it is costly, and otherwise by requests.
  [[nodiscard]] const std::vector<Part>& clients() const {
    return is_costly() ? traffic.cpu_clients : traffic.clients;
  }
  [[nodiscard]] const std::vector<Part>& commands() const {
    return is_costly() ? traffic.cpu_commands : traffic.commands;
  }
  [[nodiscard]] double count() const { return is_costly() ? traffic.cpu_samples : traffic.count; }

  [[nodiscard]] bool is_same_as(const Spell& other) const {
    return kind == other.kind && name.id == other.name.id && onset == other.onset;
  }
};

using Subject = std::pair<Kind, std::uint64_t>;

inline Subject subject_of(const Spell& spell) { return {spell.kind, spell.name.id}; }

// Snapshots share the spells that have not changed.
using SpellPtr = std::shared_ptr<const Spell>;

}  // namespace hotkeyd

#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <string>

#include "model/snapshot.hpp"
#include "model/tally.hpp"
#include "window/top_table.hpp"

namespace hotkeyd {

// A server's traffic as a whole.
struct ServerTally {
  double seconds = 0;
  double cpu_seconds = 0;
  double main_thread_seconds = 0;
  CpuParts cpu_parts{};        // by the samples
  double command_seconds = 0;  // of those, within the function of a command that was read
  double commands = 0;
  double sampled_commands = 0;
  double accesses = 0;
  double bytes_in = 0;
  double bytes_out = 0;
  double pushed_bytes = 0;
  PairingTally pairing;
  Blindness blindness;

  void add(const Blindness& more);
  void merge(const ServerTally& other);
  [[nodiscard]] Coverage coverage() const;
};

// A row of a ranking that has no breakdown.
struct Counted {
  std::uint64_t id = 0;
  double head_start = 0;
  double count = 0;
  double cpu_seconds = 0;
  std::string name;

  [[nodiscard]] double load() const { return count + (cpu_seconds / kUsualRequestSeconds); }
};

enum Ranking : std::uint8_t { kCommands, kClients, kPatterns, kSlots, kRankings };

// Everything about one server over one stretch of time, in bounded space.
struct Summary {
  static constexpr std::size_t kMostKeys = 10'240;

  ServerTally server;
  TopTable<Tally> keys{kMostKeys};
  TopTable<Tally> causes{256};  // commands, scripts and background work; for the detector only
  std::array<TopTable<Counted>, kRankings> rankings{TopTable<Counted>(512), TopTable<Counted>(2048),
                                                    TopTable<Counted>(2048),
                                                    TopTable<Counted>(16'384)};

  void merge(const Summary& other);
  void clear();
};

void merge_into(TopTable<Counted>& table, std::span<const Counted> rows);

}  // namespace hotkeyd

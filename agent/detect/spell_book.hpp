#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <vector>

#include "model/snapshot.hpp"

namespace hotkeyd {

// One server's hot spells: those going on, and each key's last one for a while after.
class SpellBook {
 public:
  static constexpr std::size_t kMostSpells = 1000;

  // Without `memory`, an ended spell stays until newer ones crowd it out.
  explicit SpellBook(std::optional<std::chrono::seconds> memory) : memory_(memory) {}

  // `key` is hot now. Its spell begins or goes on.
  void extend(const KeyView& key);
  void end(std::uint64_t id, WallTime now);
  void forget_old(WallTime now);

  [[nodiscard]] const Spell* find(std::uint64_t id) const;
  [[nodiscard]] std::vector<Spell> spells() const;  // by score, highest first
  [[nodiscard]] std::uint64_t begun() const { return begun_; }

 private:
  std::optional<std::chrono::seconds> memory_;
  std::map<std::uint64_t, Spell> spells_;
  std::uint64_t begun_ = 0;
};

}  // namespace hotkeyd

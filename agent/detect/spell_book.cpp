#include "detect/spell_book.hpp"

#include <algorithm>
#include <iterator>

namespace hotkeyd {

void SpellBook::extend(const KeyView& key) {
  const auto [place, added] = spells_.try_emplace(key.name.id);
  Spell& spell = place->second;
  if (added || spell.end) {
    ++begun_;
    spell = {.key = key};
    return;
  }
  Verdict verdict = key.verdict;
  verdict.reasons.clear();
  std::ranges::set_union(spell.key.verdict.reasons, key.verdict.reasons,
                         std::back_inserter(verdict.reasons));
  verdict.score = std::max(verdict.score, spell.key.verdict.score);
  // The figures of a key on its way down would say little about the spell.
  if (verdict.qps >= spell.key.verdict.qps * 0.8) spell.key = key;
  verdict.qps = spell.key.verdict.qps;
  verdict.bytes_per_second = spell.key.verdict.bytes_per_second;
  spell.key.verdict = std::move(verdict);
}

void SpellBook::end(std::uint64_t id, WallTime now) {
  if (const auto place = spells_.find(id); place != spells_.end()) place->second.end = now;
}

void SpellBook::forget_old(WallTime now) {
  const auto end_of = [](const auto& entry) { return entry.second.end.value_or(WallTime::max()); };
  if (memory_)
    std::erase_if(spells_, [&](const auto& entry) { return end_of(entry) < now - *memory_; });
  while (spells_.size() > kMostSpells) spells_.erase(std::ranges::min_element(spells_, {}, end_of));
}

const Spell* SpellBook::find(std::uint64_t id) const {
  const auto place = spells_.find(id);
  return place == spells_.end() ? nullptr : &place->second;
}

std::vector<Spell> SpellBook::spells() const {
  std::vector<Spell> all;
  all.reserve(spells_.size());
  for (const auto& [id, spell] : spells_) all.push_back(spell);
  std::ranges::sort(all, std::greater{},
                    [](const Spell& spell) { return spell.key.verdict.score; });
  return all;
}

}  // namespace hotkeyd

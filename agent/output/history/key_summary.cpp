#include "output/history/key_summary.hpp"

#include <algorithm>
#include <iterator>

namespace hotkeyd::history {

void Summariser::add(const PastSpell& spell) {
  const auto [place, added] =
      places_.try_emplace({{spell.kind, spell.name.id}, spell.server}, keys_.size());
  KeySummary& key = added ? keys_.emplace_back(KeySummary{spell}) : keys_[place->second];
  ++key.spells;
  key.seconds += spell.seconds();
  PastSpell& all = key.latest;
  raise_to(all.peaks, spell.peaks);
  all.stall_seconds = std::max(all.stall_seconds, spell.stall_seconds);
  add_reasons(all.reasons, spell.reasons);
}

std::vector<KeySummary> Summariser::finish() && {
  std::ranges::stable_sort(keys_, std::greater{}, &KeySummary::seconds);
  return std::move(keys_);
}

}  // namespace hotkeyd::history

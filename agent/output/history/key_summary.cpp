#include "output/history/key_summary.hpp"

#include <algorithm>
#include <iterator>

namespace hotkeyd::history {

void Summariser::add(const PastSpell& spell) {
  const auto [place, added] = places_.try_emplace({spell.key.id, spell.server}, keys_.size());
  KeySummary& key = added ? keys_.emplace_back(KeySummary{spell}) : keys_[place->second];
  ++key.spells;
  key.seconds += spell.seconds();
  PastSpell& all = key.latest;
  all.peak_qps = std::max(all.peak_qps, spell.peak_qps);
  all.peak_bytes_per_second = std::max(all.peak_bytes_per_second, spell.peak_bytes_per_second);
  std::vector<Reason> reasons;
  std::ranges::set_union(all.reasons, spell.reasons, std::back_inserter(reasons));
  all.reasons = std::move(reasons);
}

std::vector<KeySummary> Summariser::finish() && {
  std::ranges::stable_sort(keys_, std::greater{}, &KeySummary::seconds);
  return std::move(keys_);
}

}  // namespace hotkeyd::history

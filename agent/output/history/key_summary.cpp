#include "output/history/key_summary.hpp"

#include <algorithm>
#include <iterator>
#include <map>

namespace hotkeyd::history {

std::vector<KeySummary> summarise(const std::vector<PastSpell>& spells) {
  std::vector<KeySummary> keys;
  std::map<std::pair<std::string_view, std::uint64_t>, std::size_t> places;
  for (const PastSpell& spell : spells) {
    const auto [place, added] = places.try_emplace({spell.server, spell.key.id}, keys.size());
    KeySummary& key = added ? keys.emplace_back(KeySummary{spell}) : keys[place->second];
    ++key.spells;
    key.seconds += spell.seconds();
    PastSpell& all = key.latest;
    all.peak_qps = std::max(all.peak_qps, spell.peak_qps);
    all.peak_bytes_per_second = std::max(all.peak_bytes_per_second, spell.peak_bytes_per_second);
    std::vector<Reason> reasons;
    std::ranges::set_union(all.reasons, spell.reasons, std::back_inserter(reasons));
    all.reasons = std::move(reasons);
  }
  std::ranges::stable_sort(keys, std::greater{}, &KeySummary::seconds);
  return keys;
}

}  // namespace hotkeyd::history

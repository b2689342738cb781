#include "detect/findings.hpp"

#include <algorithm>

#include "model/snapshot.hpp"

namespace hotkeyd {
namespace {

// A finding passes another only when it is this much worse, or two alike would trade places from
// one output to the next.
constexpr double kClearlyWorse = 1.2;

double harm(const SpellPtr& spell) { return spell->harm; }

}  // namespace

void Findings::add_ended(SpellPtr spell) {
  ended_.push_front(std::move(spell));
  if (ended_.size() <= kMostEnded) return;
  // The oldest makes way, but one that a family spoke for goes first.
  const auto covered =
      std::ranges::find(ended_.rbegin(), ended_.rend(), false, &Spell::was_finding);
  ended_.erase(covered == ended_.rend() ? ended_.end() - 1 : covered.base() - 1);
}

void Findings::put_in_order(std::vector<SpellPtr>& hot) const {
  std::vector<std::pair<std::size_t, SpellPtr>> ranked;
  ranked.reserve(hot.size());
  std::ranges::stable_sort(hot, std::greater{}, harm);
  for (SpellPtr& spell : hot)
    ranked.emplace_back(rank_of(*spell, findings_).value_or(SIZE_MAX), std::move(spell));
  std::ranges::stable_sort(ranked, {}, [](const auto& entry) { return entry.first; });

  hot.clear();
  for (auto& [rank, spell] : ranked) {
    const auto passed = std::ranges::find_if(hot, [&, worse = harm(spell)](const SpellPtr& other) {
      return worse > kClearlyWorse * harm(other);
    });
    hot.insert(passed, std::move(spell));
  }
}

void Findings::update(const std::vector<SpellPtr>& going_on, WallTime now) {
  if (!whole_run_)
    std::erase_if(ended_, [&](const SpellPtr& spell) { return *spell->end < now - kEventMemory; });

  std::vector<SpellPtr> findings;
  std::vector<SpellPtr> others;
  for (const SpellPtr& spell : going_on)
    if (spell->state == State::hot) (spell->family ? others : findings).push_back(spell);
  put_in_order(findings);

  const auto hot = std::ssize(findings);
  for (const SpellPtr& spell : ended_)
    (whole_run_ && !spell->family ? findings : others).push_back(spell);
  std::ranges::stable_sort(findings.begin() + hot, findings.end(), std::greater{}, harm);

  spells_ = findings_ = std::move(findings);
  spells_.insert(spells_.end(), others.begin(), others.end());
}

}  // namespace hotkeyd

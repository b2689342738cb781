#include "detect/groups.hpp"

#include <absl/container/flat_hash_map.h>

#include <algorithm>

namespace hotkeyd {
namespace {

constexpr std::size_t kFewestInAFamily = 6;
constexpr std::size_t kFewestToStayAFamily = 2;
constexpr std::size_t kMostLeadingKeys = 100;
constexpr double kLinger = 0.7;
constexpr double kApartShare = 0.25;
constexpr double kStayApartShare = 0.2;
constexpr double kOneKeysShareOfASlot = 0.8;

using Keys = std::vector<const Observation*>;

double load_of(const Observation* key) { return key->tally->load(); }

Observation& add_group(Groups& groups, KeyName name, Keys keys) {
  std::ranges::sort(keys, std::greater{}, [](const Observation* key) { return load_of(key); });
  Tally& tally = groups.tallies.emplace_back();
  Groups::Members& members = groups.members[name.id] = {.count = keys.size()};
  for (const Observation* key : keys) {
    tally.merge(*key->tally);
    if (members.leading.size() < kMostLeadingKeys) members.leading.push_back(key->tally->name);
  }
  tally.name = std::move(name);
  tally.slot.reset();
  return groups.observations.subjects.emplace_back(Observation{&tally, tally.volume()});
}

// The rate of the key that a typical request goes to, if many keys share the load; otherwise 0.
//
// Under sampling, each of 300 hot keys has too few samples to be confirmed soon, but together they
// have plenty. This is the sum of the squared rates over the sum of the rates. Sampling noise adds
// its variance to each square, so that is taken off.
double typical_rate(const Keys& keys, double seconds) {
  double sum = 0;
  double squares = 0;
  for (const Observation* key : keys) {
    const Estimate& count = key->volume[kRequests];
    sum += count.value;
    squares += (count.value * count.value) - count.variance;
  }
  const bool shared = sum * sum >= (kFewestInAFamily - 0.5) * squares;
  return shared && keys.size() >= kFewestInAFamily ? squares / sum / seconds : 0;
}

// What is known of one pattern's keys in an interval.
struct Kin {
  Keys flagged;  // rising or hot
  Keys busy;     // at half of the rate that is hot whatever the others do
  Keys busy_unflagged;
  std::vector<const Spell*> hot;  // seen in this interval or not
};

std::map<std::string_view, Kin> kin_by_pattern(const Observations& interval, const Watchlist& keys,
                                               const Thresholds& thresholds) {
  std::map<std::string_view, Kin> patterns;
  const double busy_count = thresholds.rate_alone / 2 * interval.conditions.seconds;
  for (const Observation& key : interval.subjects) {
    const State state = keys.state_of(key.tally->name.id);
    const bool flagged = state == State::rising || state == State::hot;
    const bool busy = key.volume[kRequests].value >= busy_count;
    if (flagged) patterns[key.pattern].flagged.push_back(&key);
    if (busy) patterns[key.pattern].busy.push_back(&key);
    if (busy && !flagged) patterns[key.pattern].busy_unflagged.push_back(&key);
  }
  for (const auto& [id, tracker] : keys.trackers())
    if (tracker.spell().state == State::hot)
      patterns[tracker.pattern()].hot.push_back(&tracker.spell());
  std::erase_if(patterns, [](const auto& entry) { return !names_a_family(entry.first); });
  return patterns;
}

}  // namespace

bool names_a_family(std::string_view pattern) {
  return pattern != "*" && pattern.find_first_of("*?[") != std::string_view::npos;
}

Groups FamilyFinder::find(const Observations& interval, const Watchlist& keys,
                          const Watchlist& families) {
  const double seconds = interval.conditions.seconds;
  Groups groups{.observations = {interval.conditions}};
  const auto streaks_before = std::exchange(streaks_, {});
  const auto apart_before = std::exchange(apart_, {});

  for (auto& [pattern, kin] : kin_by_pattern(interval, keys, thresholds_)) {
    KeyName name = make_key_name(pattern);
    const bool was_hot = families.state_of(name.id) == State::hot;
    const double typical = typical_rate(kin.busy, seconds);
    if (typical >= thresholds_.rate_alone)
      streaks_[name.id] = 1 + (streaks_before.contains(name.id) ? streaks_before.at(name.id) : 0);
    const bool typically_hot = typical >= thresholds_.rate_alone * (was_hot ? kLinger : 1);

    Keys members = std::move(kin.flagged);
    if (typically_hot) std::ranges::copy(kin.busy_unflagged, std::back_inserter(members));

    double harm = 0;
    for (const Spell* spell : kin.hot) harm += harm_of(spell->rates);
    for (const Observation* key : members)
      if (keys.state_of(key->tally->name.id) != State::hot)
        harm += harm_of(Evidence{key->volume, seconds}.rates());
    std::erase_if(kin.hot, [&](const Spell* spell) {
      const double share = apart_before.contains(spell->name.id) ? kStayApartShare : kApartShare;
      return harm_of(spell->rates) >= share * harm && apart_.insert(spell->name.id).second;
    });
    std::erase_if(members,
                  [&](const Observation* key) { return stands_apart(key->tally->name.id); });

    const bool goes_on = was_hot && (typically_hot || kin.hot.size() >= kFewestToStayAFamily);
    if (members.empty() || (!goes_on && (was_hot || members.size() < kFewestInAFamily))) continue;
    const bool streak = streaks_.contains(name.id) && streaks_[name.id] >= kSpansToConfirm;
    add_group(groups, std::move(name), std::move(members)).may_confirm =
        goes_on || streak || kin.hot.size() >= kFewestInAFamily;
  }
  return groups;
}

Groups find_slots(const Observations& interval, const Thresholds& thresholds,
                  const std::function<bool(const Observation&)>& is_told) {
  struct Slot {
    Keys keys;
    Volume volume;
    double all = 0;  // also the keys that were too light to keep
    double told = 0;
    double busiest = 0;
  };
  absl::flat_hash_map<std::uint16_t, Slot> slots;
  for (const Observation& key : interval.subjects) {
    if (!key.tally->slot) continue;
    Slot& slot = slots[*key.tally->slot];
    const double count = key.volume[kRequests].value;
    slot.all = key.slot_count;
    if (is_told(key)) {
      slot.told += count;
      continue;
    }
    slot.keys.push_back(&key);
    slot.volume.add(key.volume);
    slot.busiest = std::max(slot.busiest, count);
  }

  // The others are neither near a threshold nor among the peers of one that is.
  std::vector<std::pair<std::uint16_t, Slot*>> busiest;
  busiest.reserve(slots.size());
  for (auto& [number, slot] : slots)
    if (!slot.volume.empty()) busiest.emplace_back(number, &slot);
  const auto rest = [](const auto& entry) { return entry.second->all - entry.second->told; };
  const auto end = busiest.begin() + std::ptrdiff_t(std::min(busiest.size(), 2 * Peers::kCount));
  std::ranges::nth_element(busiest, end, std::greater{}, rest);
  busiest.erase(end, busiest.end());

  Groups groups{.observations = {interval.conditions}};
  const double near_count = thresholds.busy_rate / 2 * interval.conditions.seconds;
  for (const auto& entry : busiest) {
    const auto& [number, slot] = entry;
    const bool near = rest(entry) >= near_count;
    Observation& group = add_group(groups, make_key_name(std::to_string(number)),
                                   near ? std::move(slot->keys) : Keys{});
    group.volume = {};
    group.volume.add(slot->volume, ratio(rest(entry), slot->volume[kRequests].value));
    group.may_confirm = slot->busiest < kOneKeysShareOfASlot * rest(entry);
  }
  return groups;
}

}  // namespace hotkeyd

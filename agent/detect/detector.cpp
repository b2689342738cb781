#include "detect/detector.hpp"

#include <algorithm>

#include "detect/advice.hpp"

namespace hotkeyd {

Detector::Detector(const Thresholds& thresholds)
    : thresholds_(thresholds), family_finder_(thresholds) {
  for (std::size_t kind = 0; kind < kKindNames.size(); ++kind)
    watchlists_.emplace_back(Kind(kind), thresholds);
}

std::vector<Detector::News> Detector::take_tick(const Observations& tick, WallTime now) {
  if (!std::exchange(watching_, true)) timeline_.start = earlier_by(now, tick.conditions.seconds);
  timeline_.now = now;
  timeline_.ticks.advance() = tick.conditions;
  list_of(Kind::key).take_tick(tick, timeline_);
  return publish(false);
}

std::vector<Detector::News> Detector::take_interval(const Observations& interval, bool cluster,
                                                    WallTime now) {
  timeline_.now = now;
  timeline_.intervals.advance() = interval.conditions;
  const auto is_covered = [&](const Observation& key) { return has_hot_family(key.pattern); };

  Watchlist& keys = list_of(Kind::key);
  Watchlist& families = list_of(Kind::family);
  keys.take_interval(interval, timeline_, is_covered);
  judge_groups(families, family_finder_.find(interval, keys, families));
  const auto is_told = [&](const Observation& key) {
    return keys.state_of(key.tally->name.id) != State::normal || is_covered(key);
  };
  judge_groups(list_of(Kind::slot),
               cluster ? find_slots(interval, thresholds_, is_told) : Groups{});
  for (Watchlist& list : watchlists_) {
    if (is_on_the_wire(list.kind())) continue;
    Observations causes{interval.conditions};
    for (const Observation& cause : interval.causes)
      if (cause.tally->kind == list.kind()) causes.subjects.push_back(cause);
    list.take_interval(causes, timeline_);
  }

  for (Watchlist& watchlist : watchlists_)
    for (auto& [id, tracker] : watchlist.trackers()) explain(tracker, cluster);
  std::vector<News> news = publish(true);
  for (Watchlist& watchlist : watchlists_) watchlist.release_idle_trackers();
  return news;
}

std::vector<Detector::News> Detector::stop_watching() {
  for (Watchlist& watchlist : watchlists_)
    for (auto& [id, tracker] : watchlist.trackers()) tracker.stop_watching();
  std::vector<News> news = publish(true);
  for (Watchlist& watchlist : watchlists_) watchlist.trackers().clear();
  timeline_ = {};
  watching_ = false;
  return news;
}

bool Detector::has_hot_family(std::string_view pattern) const {
  const Watchlist& families = watchlists_[static_cast<std::size_t>(Kind::family)];
  return !families.trackers().empty() &&
         families.state_of(key_id(pattern, pattern.size())) == State::hot;
}

void Detector::judge_groups(Watchlist& watchlist, const Groups& groups) {
  watchlist.take_interval(groups.observations, timeline_);
  for (auto& [id, tracker] : watchlist.trackers()) {
    const auto members = groups.members.find(id);
    if (members == groups.members.end() || !tracker.has_just_shown_a_sign()) continue;
    tracker.spell().keys = members->second.leading;
    tracker.spell().key_count = members->second.count;
  }
}

// Settles who speaks for a spell, and what to do about it.
void Detector::explain(Tracker& tracker, bool cluster) const {
  Spell& spell = tracker.spell();
  if (spell.state != State::hot && spell.state != State::rising) return;
  if (spell.kind == Kind::key) {
    spell.keys = {spell.name};
    spell.key_count = 1;
    if (has_hot_family(tracker.pattern()) && !family_finder_.stands_apart(spell.name.id))
      spell.family = make_key_name(tracker.pattern());
    else if (tracker.has_just_shown_a_sign())  // or it would be told as its family cools
      spell.family.reset();
  }
  if (!is_on_the_wire(spell.kind)) {
    spell.keys = spell.traffic.cpu_keys;
    spell.key_count = spell.keys.size();
  }
  if (spell.state != State::hot) return;
  spell.was_finding |= !spell.family;
  if (tracker.has_just_shown_a_sign())
    spell.advice = advise(spell, {.before = tracker.traffic_before(),
                                  .clients = timeline_.intervals[0].clients,
                                  .cluster = cluster,
                                  .thresholds = thresholds_});
}

// Makes the trackers' spells known: all of them, or only those in a new state.
std::vector<Detector::News> Detector::publish(bool all) {
  std::vector<News> news;
  for (const Watchlist& watchlist : watchlists_) {
    for (const auto& [id, tracker] : watchlist.trackers()) {
      const Spell& spell = tracker.spell();
      const auto found = published_.find(subject_of(spell));
      const SpellPtr before = found == published_.end() ? nullptr : found->second;
      const bool going_on = spell.state == State::rising || spell.state == State::hot;
      if (!before && !going_on) continue;
      const State from = before ? before->state : State::normal;
      if (!all && spell.state == from) continue;

      const auto latest = std::make_shared<const Spell>(spell);
      if (spell.state != from || (from == State::hot && spell.was_finding != before->was_finding))
        news.push_back({from, latest, going_on ? spell.rates[kRequests] : tracker.rate_now()});
      if (going_on)
        published_[subject_of(spell)] = latest;
      else
        published_.erase(found);
    }
  }
  if (!all && news.empty()) return news;

  going_on_.clear();
  for (const auto& [subject, spell] : published_) going_on_.push_back(spell);
  std::ranges::sort(news, std::greater{}, [](const News& item) {
    return std::pair(std::max(item.spell->harm, harm_of(item.spell->rates)), item.spell->name.id);
  });
  return news;
}

}  // namespace hotkeyd

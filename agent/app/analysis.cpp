#include "app/analysis.hpp"

#include <algorithm>
#include <set>

#include "detect/cost_advice.hpp"

namespace hotkeyd {
namespace {

// Under sampling, the error of a smaller table is lost in the noise.
std::size_t keys_kept(const Settings& settings) {
  return settings.exact ? Summary::kMostKeys : 4096;
}

// A fact about the load, and no finding: even load over one pattern harms nothing.
bool is_dominant(const PatternView& pattern, const ServerView& view, const Thresholds& thresholds) {
  constexpr double kLeastSeconds = 1.4;  // so that the first burst seen flags nothing
  constexpr double kDeviations = 4;
  const Estimate count{pattern.count, pattern.count * (ratio(1, view.coverage.sample_ratio) - 1)};
  return view.seconds >= kLeastSeconds && pattern.share >= thresholds.dominant_share &&
         count.at_least(kDeviations) >= thresholds.rate * view.seconds &&
         names_a_family(pattern.pattern);
}

}  // namespace

Analysis::Analysis(std::string server, const Settings& settings)
    : facts_{.server = std::move(server)},
      thresholds_(settings.thresholds),
      whole_run_(settings.duration.has_value()),
      recorder_(settings),
      window_(whole_run_ ? std::nullopt
                         : std::optional(std::chrono::duration<double>(settings.window).count()),
              settings.top, keys_kept(settings)),
      detector_(settings.thresholds),
      findings_(whole_run_),
      health_(whole_run_) {}

std::vector<Change> Analysis::end_tick(const Vitals& vitals, WallTime now) {
  health_.take_tick(vitals, now);
  const Observations& tick = recorder_.tick(vitals);
  if (!facts_.up) return {};
  return take_news(detector_.take_tick(tick, now), now);
}

std::vector<Change> Analysis::end_interval(WallTime now) {
  const Observations& interval = recorder_.close();
  std::vector<Detector::News> news;
  if (facts_.up) news = detector_.take_interval(interval, facts_.cluster, now);
  file_interval();
  if (news.empty()) findings_.update(detector_.going_on(), now);
  return take_news(std::move(news), now);
}

std::vector<Change> Analysis::take_exit(WallTime now) {
  facts_.up = false;
  facts_.last_exit = now;
  return take_news(detector_.stop_watching(), now);
}

// The stub of an interval that this leaves is too short to judge.
void Analysis::finish(const Vitals& vitals, WallTime now) {
  health_.take_tick(vitals, now);
  recorder_.tick(vitals);
  recorder_.close();
  file_interval();
}

void Analysis::file_interval() {
  std::vector<std::uint64_t> flagged;
  for (const SpellPtr& spell : detector_.going_on())
    if (spell->kind == Kind::key) flagged.push_back(spell->name.id);

  const Summary& interval = recorder_.interval();
  window_.add(interval, flagged);
  trends_.add(interval);
  total_.merge(interval.server);
  for (const Counted& command : interval.rankings[kCommands].rows())
    total_commands_[command.name] += command.count;
  recorder_.reopen();
}

std::vector<Change> Analysis::take_news(std::vector<Detector::News> news, WallTime now) {
  if (news.empty()) return {};
  for (const auto& [from, spell, qps] : news) {
    if (spell->end) findings_.add_ended(spell);
    if (spell->kind == Kind::key && spell->state == State::hot && from != State::hot) ++key_spells_;
  }
  findings_.update(detector_.going_on(), now);

  ServerView verdict = window_.totals();
  add_verdict(verdict);
  std::vector<Change> changes;
  changes.reserve(news.size());
  for (auto& [from, spell, qps] : news) {
    const auto rank = rank_of(*spell, verdict.findings);
    changes.push_back({facts_.server, verdict.status, now, from, std::move(spell), rank, qps});
  }
  return changes;
}

void Analysis::add_verdict(ServerView& view) const {
  static_cast<ServerFacts&>(view) = facts_;
  view.findings = findings_.findings();
  health_.judge(view);
}

// The one spell that each key's row shows.
std::map<std::uint64_t, SpellPtr> Analysis::spells_of_keys() const {
  std::map<std::uint64_t, SpellPtr> spells;
  const auto offer = [&](const std::vector<SpellPtr>& list, auto wanted) {
    for (const SpellPtr& spell : list)
      if (spell->kind == Kind::key && wanted(*spell)) spells.emplace(spell->name.id, spell);
  };
  offer(findings_.spells(), [&](const Spell& spell) { return !spell.end; });
  offer(findings_.spells(), [&](const Spell& /*spell*/) { return whole_run_; });
  offer(detector_.going_on(), [](const Spell& /*spell*/) { return true; });
  offer(findings_.spells(), [](const Spell& /*spell*/) { return true; });
  return spells;
}

void Analysis::mark_rankings(ServerView& view) const {
  for (PatternView& pattern : view.patterns)
    pattern.dominant = is_dominant(pattern, view, thresholds_);
  if (!facts_.cluster) return;

  // A hot key heats its slot too, though that is no further finding.
  for (const SpellPtr& spell : view.spells) {
    if ((spell->end && !whole_run_) || std::ranges::count(spell->reasons, Reason::rate) == 0)
      continue;
    const bool is_slot = spell->kind == Kind::slot;
    const auto number = is_slot ? std::stoi(spell->name.head) : spell->traffic.slot;
    const auto row = std::ranges::find(view.slots, number, &SlotView::slot);
    if (row != view.slots.end())
      row->hot = true;
    else if (is_slot)
      view.slots.push_back({*number, spell->traffic.count, spell->traffic.share, true});
  }
}

ServerView Analysis::view() const {
  const std::map<std::uint64_t, SpellPtr> spells = spells_of_keys();
  const auto state_of = [&](const Spell& spell) {
    if (!spell.end) return spell.state;
    return whole_run_ ? State::hot : State::normal;
  };
  std::vector<std::uint64_t> flagged;
  for (const auto& [id, spell] : spells)
    if (const State state = state_of(*spell);
        state == State::hot || (state == State::rising && !whole_run_))
      flagged.push_back(id);

  ServerView view = window_.view(flagged);
  std::set<std::uint64_t> listed;
  for (const KeyView& key : view.keys) listed.insert(key.name.id);
  for (const std::uint64_t id : flagged)  // the window may have lost it in a crowd
    if (const SpellPtr& spell = spells.at(id);
        !listed.contains(id) && spell->state != State::rising)
      view.keys.push_back({spell->traffic, spell->name});
  for (KeyView& key : view.keys) {
    if (const auto found = spells.find(key.name.id); found != spells.end()) {
      key.spell = found->second;
      key.state = state_of(*key.spell);
    }
    key.advice = key.state == State::hot ? key.spell->advice : advise_on_slow_key(key);
  }

  view.spells = findings_.spells();
  view.load = trends_.server();
  view.trends = trends_.keys();
  for (std::size_t part = 0; part < view.cpu_trends.size(); ++part)
    view.cpu_trends.at(part) = trends_.cpu(part);
  view.totals = {total_commands_, total_.coverage(), total_.bytes_out + total_.pushed_bytes,
                 key_spells_};
  add_verdict(view);
  mark_rankings(view);
  return view;
}

}  // namespace hotkeyd

#include "app/analysis.hpp"

#include <algorithm>
#include <utility>

#include "detect/advice.hpp"
#include "detect/groups.hpp"

namespace hotkeyd {
namespace {

// Longer than any usual scrape interval, so that a burst between two scrapes is still reported.
constexpr std::chrono::seconds kSpellMemory{120};

// Under sampling, the error of a smaller table is lost in the noise.
std::size_t keys_kept(const Settings& settings) {
  return settings.exact ? Summary::kMostKeys : 4096;
}

}  // namespace

Analysis::Analysis(std::string server, const Settings& settings)
    : server_(std::move(server)),
      top_(settings.top),
      thresholds_(settings.thresholds),
      recorder_(settings.pattern_rules),
      whole_run_(settings.duration.has_value()),
      window_(whole_run_ ? std::nullopt
                         : std::optional(std::chrono::duration<double>(settings.window).count()),
              settings.top, keys_kept(settings)),
      detector_(settings.thresholds),
      spells_(whole_run_ ? std::nullopt : std::optional(kSpellMemory)) {}

std::vector<Change> Analysis::end_tick(double seconds, double cpu_seconds, WallTime now) {
  std::vector<Change> changes;
  for (const auto& finding : detector_.take_tick(recorder_.tick(seconds, cpu_seconds), now))
    changes.push_back(change_from(finding, now));
  return changes;
}

std::vector<Change> Analysis::end_interval(WallTime now) {
  const auto findings = detector_.take_interval(recorder_.close(), now);
  file_interval();

  for (const auto& finding : detector_.findings())
    if (finding.verdict.heat == Heat::hot) spells_.extend(key_view(finding));
  std::vector<Change> changes;
  for (const auto& finding : findings) {
    if (finding.before == Heat::hot) spells_.end(finding.key.id, now);
    changes.push_back(change_from(finding, now));
  }
  spells_.forget_old(now);
  return changes;
}

// The stub of an interval that this leaves is too short to judge.
void Analysis::finish(double seconds, double cpu_seconds) {
  recorder_.tick(seconds, cpu_seconds);
  recorder_.close();
  file_interval();
}

void Analysis::file_interval() {
  const Summary& interval = recorder_.interval();
  window_.add(interval);
  trends_.add(interval);
  clients_ = interval.rankings[kClients].rows().size();
  total_.merge(interval.server);
  for (const Counted& command : interval.rankings[kCommands].rows())
    total_commands_[command.name] += command.count;
  recorder_.reopen();
}

KeyView Analysis::latest_figures(const KeyName& name) const {
  const Summary& interval = recorder_.interval();
  if (const KeyTally* open = interval.keys.find(name.id))
    return open->view(open->count(), interval.server.seconds, interval.server.accesses);
  // A whole run's average would understate a key that took off late.
  if (const Spell* spell = spells_.find(name.id); spell && whole_run_) return spell->key;
  return window_.view_of(name.id).value_or(KeyView{.name = name});
}

KeyView Analysis::key_view(const Detector::Finding& finding) const {
  KeyView key = latest_figures(finding.key);
  key.verdict = finding.verdict;
  if (key.verdict.heat == Heat::hot) key.advice = advise(key, clients_, thresholds_);
  return key;
}

Change Analysis::change_from(const Detector::Finding& finding, WallTime now) const {
  const Spell* ended = finding.before == Heat::hot ? spells_.find(finding.key.id) : nullptr;
  return {.server = server_,
          .from = finding.before,
          .to = finding.verdict.heat,
          .at = now,
          .qps = finding.verdict.qps,
          .key = ended ? ended->key : key_view(finding)};
}

ServerView Analysis::view() const {
  std::vector<Spell> spells = spells_.spells();
  std::map<std::uint64_t, Verdict> verdicts;
  for (const auto& finding : detector_.findings()) verdicts[finding.key.id] = finding.verdict;
  if (whole_run_)
    for (const Spell& spell : spells) verdicts[spell.key.name.id] = spell.key.verdict;
  std::vector<std::uint64_t> flagged;
  flagged.reserve(verdicts.size());
  for (const auto& [id, verdict] : verdicts)
    if (verdict.heat == Heat::hot || !whole_run_) flagged.push_back(id);

  ServerView view = window_.view(flagged);
  for (KeyView& key : view.keys) {
    if (const auto found = verdicts.find(key.name.id); found != verdicts.end())
      key.verdict = found->second;
    if (const Spell* spell = spells_.find(key.name.id); spell && key.verdict.heat == Heat::hot)
      key.advice = spell->key.advice;
  }
  flag_groups(view, thresholds_);
  view.slots.resize(std::min(view.slots.size(), top_));
  view.server = server_;
  view.load = trends_.server();
  view.trends = trends_.keys();
  view.spells = std::move(spells);
  view.totals = {total_commands_, total_.coverage(), total_.bytes_out, spells_.begun()};
  return view;
}

}  // namespace hotkeyd

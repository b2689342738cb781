#include "output/metrics/server_series.hpp"

#include <fmt/core.h>

#include <cmath>
#include <set>
#include <span>

#include "names/masking.hpp"
#include "output/report/words.hpp"

namespace hotkeyd {
namespace {

using Rank = LabelBudget::Rank;
using RateRank = LabelBudget::RateRank;

constexpr double kBusyQps = 100;
constexpr double kBusyBytesPerSecond = 1e6;
constexpr double kBusyCpuShare = 0.02;
constexpr std::size_t kPartsOfAKey = 3;
constexpr double kLeastShareOfAKey = 0.05;
constexpr std::size_t kRankingRows = 10;
constexpr double kLeastRankingShare = 0.01;
constexpr double kLeastRankingQps = 10;  // on a quiet server, one request is a large share
// No key is shown as this, since escaping doubles a backslash.
constexpr const char* kCappedKey = R"(\capped)";

Labels with(Labels labels, std::string name, std::string value) {
  labels.push_back({std::move(name), std::move(value)});
  return labels;
}

// The parts of a key that are worth a series. They are ordered, so these come first.
std::span<const Part> leading(const std::vector<Part>& parts, const Traffic& key) {
  std::size_t size = 0;
  while (size < std::min(parts.size(), kPartsOfAKey) &&
         parts[size].count >= kLeastShareOfAKey * key.count) {
    ++size;
  }
  return {parts.data(), size};
}

class ServerSeries {
 public:
  ServerSeries(SeriesSet& series, const ServerView& server, Naming naming, LabelBudget& budget)
      : series_(&series),
        server_(&server),
        naming_(naming),
        budget_(&budget),
        labels_{{"server", server.server}} {}

  void add_verdict() {
    series_->add(metric::kStatus, with(labels_, "status", std::string(name_of(server_->status))),
                 1);
    if (server_->last_exit)
      series_->add(metric::kLastExit, labels_, seconds_between({}, *server_->last_exit));
    for (double rank = 1; const SpellPtr& finding : server_->findings) {
      const std::string kind(name_of(finding->kind));
      const std::string name = display(finding->name, naming_);
      if (!finding->end && budget_->admit_finding(fmt::format("{} {}", kind, name))) {
        const Labels labels = with(with(labels_, "kind", kind), "name", name);
        if (finding->is_costly()) series_->add(metric::kFindingCpu, labels, finding->rates[kCpu]);
        for (const Reason reason : finding->reasons)
          series_->add(metric::kFinding, with(labels, "reason", std::string(name_of(reason))),
                       rank);
      }
      ++rank;
    }
  }

  // In the order of the spells, so the worst come first.
  void add_spells() {
    std::map<std::uint64_t, const KeyView*> rows;
    for (const KeyView& key : server_->keys) rows[key.name.id] = &key;
    std::set<std::uint64_t> told;
    for (const SpellPtr& spell : server_->spells) {
      if (spell->kind != Kind::key || !told.insert(spell->name.id).second) continue;
      // A family's keys must not use up the places of other findings.
      const auto labels = admit(labels_, "key", display(spell->name, naming_),
                                spell->family ? Rank::evidence : Rank::hot);
      if (!labels) continue;
      const auto row = rows.find(spell->name.id);
      series_->add(metric::kKeyPeak, *labels, spell->peaks[kRequests]);
      if (spell->end)
        series_->add(metric::kKeyEnded, with(*labels, "state", std::string(name_of(spell->state))),
                     1);
      if (server_->up && row != rows.end() && row->second->state == State::hot)
        add_hot_key(*row->second, *labels);
    }
  }

  void add_busy_keys() {
    for (const KeyView& key : server_->keys) {
      const bool busy = key.state == State::rising || key.qps_at_least >= kBusyQps ||
                        bytes_per_second(key) >= kBusyBytesPerSecond ||
                        key.cpu_share >= kBusyCpuShare;
      if (!busy || key.state == State::hot) continue;
      if (const auto labels = admit(labels_, "key", display(key.name, naming_), Rank::busy)) {
        add_key_figures(key, *labels);
      }
    }
  }

  // The busiest key that the cap refuses lends its rate to one fixed series, so that a rule on the
  // rate still fires.
  void add_candidates() {
    double capped_qps = 0;
    for (const Candidate& key : server_->candidates) {
      if (shown_.contains(key.name.id)) continue;
      const std::string name = display(key.name, naming_);
      const RateRank rank = key.qps > kAlertingQps ? RateRank::alerting : RateRank::candidate;
      if (budget_->admit_rate(name, rank)) {
        series_->add(metric::kKeyQps, with(labels_, "key", name), key.qps);
      } else {
        capped_qps = std::max(capped_qps, key.qps);
      }
    }
    if (capped_qps > 0) series_->add(metric::kKeyQps, with(labels_, "key", kCappedKey), capped_qps);
  }

  void add_rankings() {
    for (std::size_t row = 0; const PatternView& pattern : server_->patterns) {
      if (!pattern.dominant && !notable(row++, pattern.count, pattern.share) &&
          pattern.cpu_share < kBusyCpuShare)
        continue;
      const auto labels = admit(labels_, "pattern", escape(pattern.pattern),
                                pattern.dominant ? Rank::evidence : Rank::busy);
      if (!labels) continue;
      series_->add(metric::kPatternQps, *labels, rate(pattern.count));
      series_->add(metric::kPatternShare, *labels, pattern.share);
      if (server_->attributes_cpu()) series_->add(metric::kPatternCpu, *labels, pattern.cpu_share);
      if (pattern.dominant) series_->add(metric::kPatternDominant, *labels, 1);
    }
    for (std::size_t row = 0; const SlotView& slot : server_->slots) {
      if (!slot.hot && !notable(row++, slot.count, slot.share)) continue;
      const auto labels =
          admit(labels_, "slot", std::to_string(slot.slot), slot.hot ? Rank::evidence : Rank::busy);
      if (!labels) continue;
      series_->add(metric::kSlotQps, *labels, rate(slot.count));
      series_->add(metric::kSlotShare, *labels, slot.share);
      if (slot.hot) series_->add(metric::kSlotHot, *labels, 1);
    }
    for (std::size_t row = 0; const Part& client : server_->clients) {
      if (!notable(row++, client.count, ratio(client.count, server_->commands)) &&
          client.cpu_share < kBusyCpuShare)
        continue;
      if (const auto labels = admit(labels_, "client", escape(client.name), Rank::busy)) {
        series_->add(metric::kClientQps, *labels, rate(client.count));
        if (server_->attributes_cpu()) series_->add(metric::kClientCpu, *labels, client.cpu_share);
      }
    }
  }

  void add_gauges() {
    const auto hot_keys = static_cast<double>(server_->keys_that_are(State::hot));
    series_->add(metric::kHotKeys, labels_, hot_keys);
    series_->add(metric::kServerCpu, labels_, server_->cpu_share);
    for (std::size_t part = 0; part < kCpuPartNames.size(); ++part)
      series_->add(metric::kCpuPart, with(labels_, "part", std::string(kCpuPartNames.at(part))),
                   server_->cpu_parts.at(part));
    for (const Part& command : by_cpu(server_->command_mix))
      series_->add(metric::kCommandCpu, with(labels_, "command", escape(command.name)),
                   command.cpu_share);
    series_->add(metric::kCpuAttributed, labels_, server_->attributes_cpu() ? 1 : 0);
    series_->add(metric::kSampleRatio, labels_, server_->coverage.sample_ratio);
    series_->add(metric::kUnseen, labels_, server_->coverage.unseen_share);
  }

  void add_totals() {
    const Totals& totals = server_->totals;
    for (const auto& [command, count] : totals.commands) {
      series_->add(metric::kCommands, with(labels_, "command", escape(command)), std::round(count));
    }
    // So that the metric exists before any traffic. A real count, added above, wins.
    series_->add(metric::kCommands, with(labels_, "command", "other"), 0);
    series_->add(metric::kSpells, labels_, static_cast<double>(totals.hot_spells));
    series_->add(metric::kStalled, labels_, totals.stalled_seconds);
    series_->add(metric::kReplyBytes, labels_, std::round(totals.bytes_out));
    series_->add(metric::kParsed, labels_, std::round(totals.coverage.parsed_bytes));
    series_->add(metric::kUnparsed, labels_, std::round(totals.coverage.unparsed_bytes));
    series_->add(metric::kEncrypted, labels_, std::round(totals.coverage.encrypted_bytes));
    series_->add(metric::kLost, labels_, std::round(totals.coverage.lost_samples));
    series_->add(metric::kUnpaired, labels_, std::round(totals.coverage.unpaired_replies));
    series_->add(metric::kOverflow, labels_, static_cast<double>(budget_->refusals()));
    series_->add(metric::kServerUp, labels_, server_->up ? 1 : 0);
  }

 private:
  [[nodiscard]] double rate(double count) const { return ratio(count, server_->seconds); }

  [[nodiscard]] bool notable(std::size_t row, double count, double share) const {
    return row < kRankingRows && share >= kLeastRankingShare && rate(count) >= kLeastRankingQps;
  }

  // `labels` and one more, if the budget allows its value.
  std::optional<Labels> admit(const Labels& labels, const std::string& name,
                              const std::string& value, Rank rank) {
    if (!budget_->admit(name, value, rank)) return std::nullopt;
    return with(labels, name, value);
  }

  void add_key_figures(const KeyView& key, const Labels& labels) {
    shown_.insert(key.name.id);
    series_->add(metric::kKeyQps, labels, key.qps);
    series_->add(metric::kKeyShare, labels, key.share);
    series_->add(metric::kKeyWrites, labels, ratio(key.writes, key.count));
    series_->add(metric::kKeyBytes, with(labels, "direction", "in"), rate(key.bytes_in));
    series_->add(metric::kKeyBytes, with(labels, "direction", "out"), rate(key.bytes_out));
    if (server_->attributes_cpu()) series_->add(metric::kKeyCpu, labels, key.cpu_share);
    if (key.lookups > 0) series_->add(metric::kKeyMisses, labels, key.misses / key.lookups);
    if (key.state != State::normal) series_->add(metric::kKeyScore, labels, key.spell->score);
  }

  void add_hot_key(const KeyView& key, const Labels& key_labels) {
    add_key_figures(key, key_labels);
    for (const Reason reason : key.spell->reasons)
      series_->add(metric::kKeyHot, with(key_labels, "reason", std::string(name_of(reason))), 1);

    const Traffic& traffic = key.spell->traffic;
    const auto rate_of = [&](const Part& part) {
      return key.spell->rates[kRequests] * ratio(part.count, traffic.count);
    };
    const auto add = [&](const metric::Definition& definition, const std::string& label,
                         const std::vector<Part>& parts, Naming naming) {
      for (const Part& part : leading(parts, traffic)) {
        const auto labels =
            admit(key_labels, label, display_text(part.name, naming), Rank::evidence);
        if (labels) series_->add(definition, *labels, rate_of(part));
      }
    };
    add(metric::kKeyClient, "client", traffic.clients, Naming::real);
    add(metric::kKeyClientName, "client_name", traffic.client_names, naming_);
    add(metric::kKeyDatabase, "database", traffic.databases, Naming::real);
    // Command names come from a fixed table, so they need no budget.
    for (const Part& command : leading(traffic.commands, traffic)) {
      series_->add(metric::kKeyCommand, with(key_labels, "command", escape(command.name)),
                   rate_of(command));
    }
  }

  SeriesSet* series_;
  const ServerView* server_;
  Naming naming_;
  LabelBudget* budget_;
  Labels labels_;
  std::set<std::uint64_t> shown_;  // the keys that have all their figures
};

}  // namespace

void add_server_series(SeriesSet& series, const ServerView& server, Naming naming,
                       LabelBudget& budget) {
  ServerSeries writer(series, server, naming, budget);
  // The most urgent come first, since the budget may run out. A server that has exited has no
  // rates.
  writer.add_verdict();
  writer.add_spells();
  if (server.up) {
    writer.add_rankings();
    writer.add_busy_keys();
    writer.add_candidates();
    writer.add_gauges();
  }
  writer.add_totals();
}

}  // namespace hotkeyd

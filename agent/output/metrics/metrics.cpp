#include "output/metrics/metrics.hpp"

#include <prometheus/collectable.h>
#include <prometheus/text_serializer.h>

#include <algorithm>

#include "output/metrics/series_set.hpp"
#include "output/metrics/server_series.hpp"

namespace hotkeyd {
namespace {

using Budgets = std::map<std::string, LabelBudget>;

// A prometheus::Registry would keep every key's series until each was removed by hand.
class SnapshotCollectable : public prometheus::Collectable {
 public:
  SnapshotCollectable(const Snapshot& snapshot, const AgentFacts& agent, Naming naming,
                      Budgets& budgets)
      : snapshot_(&snapshot), agent_(&agent), naming_(naming), budgets_(&budgets) {}

  [[nodiscard]] std::vector<prometheus::MetricFamily> Collect() const override {
    SeriesSet series;
    for (const ServerView& server : snapshot_->servers)
      add_server_series(series, server, naming_, budgets_->at(server.server));
    const Restraint& restraint = snapshot_->restraint;
    series.add(metric::kServers, {},
               static_cast<double>(std::ranges::count_if(snapshot_->servers, &ServerView::up)));
    series.add(metric::kAttached, {}, snapshot_->attached_seconds);
    series.add(metric::kLooks, {}, static_cast<double>(snapshot_->looks));
    series.add(metric::kSlowdown, {}, restraint.slowdown);
    series.add(metric::kPaused, {}, restraint.paused ? 1 : 0);
    series.add(metric::kPauses, {}, static_cast<double>(restraint.pauses));
    for (const auto& [output, failing] : snapshot_->failing)
      series.add(metric::kOutputFailing, {{"output", output}}, failing ? 1 : 0);
    series.add(metric::kDroppedLines, {}, static_cast<double>(agent_->dropped_log_lines));
    series.add(metric::kBuild, {{"version", agent_->version}, {"hook", snapshot_->hook}}, 1);
    series.add(metric::kAgentCpu, {}, agent_->cpu_seconds);
    series.add(metric::kAgentMemory, {}, agent_->resident_bytes);
    return std::move(series).families();
  }

 private:
  const Snapshot* snapshot_;
  const AgentFacts* agent_;
  Naming naming_;
  Budgets* budgets_;
};

// A budget outlives its server for as long as it remembers anything, so a restart is no refill.
void advance_budgets(Budgets& budgets, const Snapshot& snapshot, SteadyTime now) {
  for (const ServerView& server : snapshot.servers) budgets.try_emplace(server.server);
  for (auto& [server, budget] : budgets) budget.advance(now);
  std::erase_if(budgets, [&](const auto& entry) {
    return entry.second.empty() &&
           std::ranges::count(snapshot.servers, entry.first, &ServerView::server) == 0;
  });
}

}  // namespace

std::string Metrics::scrape(const Snapshot& snapshot, const AgentFacts& agent, SteadyTime now) {
  const std::scoped_lock lock(mutex_);
  advance_budgets(budgets_, snapshot, now);
  const SnapshotCollectable collectable(snapshot, agent, naming_, budgets_);
  return prometheus::TextSerializer().Serialize(collectable.Collect());
}

}  // namespace hotkeyd

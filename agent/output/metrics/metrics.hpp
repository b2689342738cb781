#pragma once

#include <map>
#include <mutex>
#include <string>

#include "model/snapshot.hpp"
#include "output/metrics/agent_facts.hpp"
#include "output/metrics/label_budget.hpp"

namespace hotkeyd {

// Renders scrapes. Series come from the snapshot alone, so they go when their key does; only the
// label budgets last from one scrape to the next. Safe to call from several threads.
class Metrics {
 public:
  explicit Metrics(Naming naming) : naming_(naming) {}

  std::string scrape(const Snapshot& snapshot, const AgentFacts& agent, SteadyTime now);

 private:
  Naming naming_;
  std::mutex mutex_;
  std::map<std::string, LabelBudget> budgets_;  // by server
};

}  // namespace hotkeyd

#include "output/metrics/label_budget.hpp"

#include <utility>

namespace hotkeyd {

void LabelBudget::advance(SteadyTime now) {
  now_ = now;
  const SteadyTime horizon = now - std::chrono::hours(1);
  for (auto* times : {&admissions_, &rate_admissions_, &finding_admissions_})
    while (!times->empty() && times->front() <= horizon) times->pop_front();
  std::erase_if(last_used_, [&](const auto& entry) { return entry.second <= horizon; });
}

bool LabelBudget::admit(const std::string& label, const std::string& value, Rank rank) {
  return take(label + '=' + value, admissions_, static_cast<std::size_t>(rank));
}

bool LabelBudget::admit_rate(const std::string& key, RateRank rank) {
  return take("rate=" + key, rate_admissions_, static_cast<std::size_t>(rank));
}

bool LabelBudget::admit_finding(const std::string& subject) {
  return take("finding=" + subject, finding_admissions_, static_cast<std::size_t>(Rank::hot));
}

bool LabelBudget::take(std::string entry, std::deque<SteadyTime>& admissions, std::size_t limit) {
  if (!last_used_.contains(entry)) {
    if (admissions.size() >= limit) {
      ++refusals_;
      return false;
    }
    admissions.push_back(now_);
  }
  last_used_[std::move(entry)] = now_;
  return true;
}

}  // namespace hotkeyd

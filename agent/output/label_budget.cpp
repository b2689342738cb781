#include "output/label_budget.hpp"

#include <utility>

namespace hotkeyd {

void LabelBudget::advance(SteadyTime now) {
  now_ = now;
  const SteadyTime horizon = now - std::chrono::hours(1);
  while (!admissions_.empty() && admissions_.front() <= horizon) admissions_.pop_front();
  std::erase_if(last_used_, [&](const auto& entry) { return entry.second <= horizon; });
}

bool LabelBudget::admit(const std::string& label, const std::string& value, Rank rank) {
  std::string entry = label + '=' + value;
  if (!last_used_.contains(entry)) {
    if (admissions_.size() >= static_cast<std::size_t>(rank)) {
      ++refusals_;
      return false;
    }
    admissions_.push_back(now_);
  }
  last_used_[std::move(entry)] = now_;
  return true;
}

}  // namespace hotkeyd

#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <deque>
#include <map>
#include <string>

namespace hotkeyd {

using SteadyTime = std::chrono::steady_clock::time_point;

// Caps the new label values of one server in any hour. Each one costs Prometheus new series, and
// keys come from users, so nothing else bounds them.
class LabelBudget {
 public:
  // Each rank may take new values until the hour's total, over all ranks, reaches its number.
  // What lies above is kept for the higher ranks.
  enum class Rank : std::uint16_t { busy = 200, evidence = 300, hot = 500 };

  // A key with nothing but its rate costs one series. Those have a total of their own, so that
  // they neither starve the others nor are starved by them.
  enum class RateRank : std::uint16_t { candidate = 400, alerting = 1000 };

  // Starts a scrape. Forgets admissions, and values last used, an hour or more ago.
  void advance(SteadyTime now);

  // Whether the value may appear. One that is remembered is always free.
  bool admit(const std::string& label, const std::string& value, Rank rank);
  bool admit_rate(const std::string& key, RateRank rank);

  // Findings have a total of their own too, so that no crowd of keys can keep one out.
  bool admit_finding(const std::string& subject);

  [[nodiscard]] std::uint64_t refusals() const { return refusals_; }
  [[nodiscard]] bool empty() const { return last_used_.empty(); }

 private:
  bool take(std::string entry, std::deque<SteadyTime>& admissions, std::size_t limit);

  SteadyTime now_;
  std::map<std::string, SteadyTime> last_used_;  // by label=value
  std::deque<SteadyTime> admissions_;
  std::deque<SteadyTime> rate_admissions_;
  std::deque<SteadyTime> finding_admissions_;
  std::uint64_t refusals_ = 0;
};

}  // namespace hotkeyd

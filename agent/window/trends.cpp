#include "window/trends.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

namespace hotkeyd {
namespace {

constexpr double kClockSlack = 0.2;  // intervals end on a tick, so their lengths vary a little
constexpr double kStandingHalfLifeSeconds = 120;
// Half the places follow the load now, whatever peaks the other half remembers.
constexpr std::size_t kHeaviestFollowed = Trends::kMostKeys / 2;

// After a stall, one step's rate stands for all the steps that it spanned.
void push(std::vector<float>& rates, double count, double seconds, double step, std::size_t most) {
  const auto steps = static_cast<std::size_t>(std::max(1.0, std::round(seconds / step)));
  rates.insert(rates.end(), std::min(steps, most), static_cast<float>(count / seconds));
  if (rates.size() > most)
    rates.erase(rates.begin(), rates.end() - static_cast<std::ptrdiff_t>(most));
}

}  // namespace

void Trends::add(const Summary& interval) {
  const double seconds = interval.server.seconds;
  if (seconds <= 0) return;
  follow_heaviest(interval);
  const auto count_in = [](Line& line, double count) {
    line.fine_count += count;
    line.coarse_count += count;
  };
  count_in(server_, interval.server.commands);
  for (std::size_t part = 0; part < cpu_parts_.size(); ++part)
    count_in(cpu_parts_.at(part), interval.server.cpu_parts.at(part));
  for (auto& [id, line] : keys_) {
    line.standing *= std::exp2(-seconds / kStandingHalfLifeSeconds);
    if (const Tally* key = interval.keys.find(id)) {
      count_in(line, key->count());
      line.standing = std::max(line.standing, key->load());
    }
  }
  close_steps(seconds);
}

void Trends::follow_heaviest(const Summary& interval) {
  std::vector<const Tally*> all;
  all.reserve(interval.keys.rows().size());
  for (const Tally& key : interval.keys.rows()) all.push_back(&key);
  const auto heavy = heaviest(all, kHeaviestFollowed, &Tally::load);
  for (const Tally* key : heavy)
    if (const auto [place, added] = keys_.try_emplace(key->id); added)
      place->second.trend.key = key->name;
  if (keys_.size() <= kMostKeys) return;

  std::vector<std::pair<double, std::uint64_t>> others;
  for (const auto& [id, line] : keys_)
    if (std::ranges::count(heavy, id, &Tally::id) == 0) others.emplace_back(line.standing, id);
  std::ranges::sort(others);
  for (std::size_t i = 0; keys_.size() > kMostKeys; ++i) keys_.erase(others[i].second);
}

void Trends::close_steps(double seconds) {
  const auto close = [&](double& open, double step, std::size_t most, auto rates, auto count) {
    open += seconds;
    if (open + kClockSlack < step) return;
    const auto end_step = [&](Line& line) {
      push(line.trend.*rates, std::exchange(line.*count, 0), open, step, most);
    };
    end_step(server_);
    for (Line& line : cpu_parts_) end_step(line);
    for (auto& [id, line] : keys_) end_step(line);
    open = 0;
  };
  close(fine_seconds_, Trend::kFineSeconds, Trend::kFineSteps, &Trend::fine, &Line::fine_count);
  close(coarse_seconds_, Trend::kCoarseSeconds, Trend::kCoarseSteps, &Trend::coarse,
        &Line::coarse_count);
  absl::erase_if(keys_, [](const auto& entry) {
    const std::vector<float>& rates = entry.second.trend.coarse;
    return rates.size() == Trend::kCoarseSteps && entry.second.coarse_count == 0 &&
           std::ranges::max(rates) == 0;
  });
}

std::vector<Trend> Trends::keys() const {
  std::vector<const Line*> lines;
  lines.reserve(keys_.size());
  for (const auto& [id, line] : keys_) lines.push_back(&line);
  std::ranges::sort(lines, std::greater{},
                    [](const Line* line) { return std::pair(line->standing, line->trend.key.id); });
  std::vector<Trend> trends;
  trends.reserve(lines.size());
  for (const Line* line : lines) trends.push_back(line->trend);
  return trends;
}

}  // namespace hotkeyd

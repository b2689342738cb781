#include "output/report/figures.hpp"

#include <fmt/chrono.h>

#include <algorithm>
#include <functional>
#include <span>

#include "base/units.hpp"
#include "names/masking.hpp"

namespace hotkeyd {

std::vector<const KeyView*> keys_by_score(const ServerView& server, Heat heat) {
  std::vector<const KeyView*> keys;
  for (const KeyView& key : server.keys) {
    if (key.verdict.heat == heat) keys.push_back(&key);
  }
  std::ranges::stable_sort(keys, std::greater{},
                           [](const KeyView* key) { return key->verdict.score; });
  return keys;
}

std::string rfc3339(WallTime time) {
  const auto second = std::chrono::floor<std::chrono::seconds>(time);
  const auto rest = std::chrono::floor<std::chrono::milliseconds>(time - second);
  return fmt::format("{:%FT%T}.{:03}Z", fmt::gmtime(WallTime::clock::to_time_t(second)),
                     rest.count());
}

std::string reasons_text(const Verdict& verdict) {
  std::string text;
  for (const Reason reason : verdict.reasons) {
    if (!text.empty()) text += ", ";
    text += name_of(reason);
  }
  return text;
}

std::string key_text(const KeyView& key, Naming naming) {
  return key.name.length == 0 ? "(the empty key)" : display(key.name, naming);
}

std::string parts_text(const std::vector<Part>& parts, double total, std::size_t most,
                       Naming naming) {
  std::string text;
  for (const Part& part : std::span(parts).first(std::min(parts.size(), most))) {
    if (!text.empty()) text += ", ";
    text += fmt::format("{} ({})", display_text(part.name, naming),
                        format_percent(ratio(part.count, total)));
  }
  return text;
}

std::string top_client_text(const KeyView& key) {
  return parts_text(key.clients, key.count, 1, Naming::real);
}

}  // namespace hotkeyd

#include "detect/advice.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <optional>

#include "model/masking.hpp"
#include "model/units.hpp"

namespace hotkeyd {
namespace {

constexpr double kMost = 0.5;
constexpr double kNearlyAll = 0.9;
constexpr double kNotableMissRatio = 0.02;
constexpr double kLargeBytes = 10'000;
constexpr double kDominantShare = 0.75;

using Line = std::optional<std::string>;

// The window may reach back before the onset, so its proportions are applied to the rate now.
std::string rate_of(double part, const KeyView& key) {
  return format_count(key.verdict.qps * part / key.count) + "/s";
}

Line refused(const KeyView& key) {
  if (key.redirects > kMost * key.count)
    return fmt::format(
        "redirected: {} of requests belong to another node; have the clients refresh "
        "their slot map",
        format_percent(key.redirects / key.count));
  if (key.errors > kMost * key.count)
    return fmt::format("failing: {} of requests get an error; fix the caller, and have it back off",
                       format_percent(key.errors / key.count));
  return std::nullopt;
}

Line missing(const KeyView& key, const Thresholds& thresholds) {
  if (key.misses == 0) return std::nullopt;
  const double ratio = key.misses / std::max(key.reads, key.lookups);
  if (ratio >= kNearlyAll || (key.writes == 0 && ratio > thresholds.miss_ratio))
    return fmt::format("absent: {} of reads miss ({}); cache the absence with a short TTL",
                       format_percent(ratio), rate_of(key.misses, key));
  if (key.writes > 0 && ratio >= std::min(kNotableMissRatio, thresholds.miss_ratio))
    return fmt::format(
        "missing at each expiry: {} of reads miss until it is set again; give it a "
        "longer TTL and refresh it in the background",
        format_percent(ratio));
  return std::nullopt;
}

Line large(const KeyView& key) {
  const double size = (key.bytes_in + key.bytes_out) / key.count;
  if (size < kLargeBytes) return std::nullopt;
  return fmt::format(
      "large: {} a request, {}/s in all; shrink it: compress it, split it, or {} "
      "only the fields in use",
      format_bytes(size), format_bytes(size * key.verdict.qps),
      key.bytes_in > key.bytes_out ? "write" : "read");
}

std::string busy(const KeyView& key, const Thresholds& thresholds) {
  // Each write costs every cache one read to fill again.
  const auto caches = static_cast<double>(std::max<std::size_t>(key.clients.size(), 1));
  const double absorbed = (key.reads - (caches * key.writes)) / key.count;
  const double write_rate = key.verdict.qps * key.writes / key.count;
  // Reads divide among copies, but each copy takes every write.
  const double room = thresholds.rate - write_rate;
  const double copies = std::max(2.0, std::floor((key.verdict.qps - write_rate) / room) + 1);
  const bool copies_help = room > 0 && key.reads > key.writes;
  const std::string spread =
      fmt::format("{} copies would bring each under {}/s", copies, format_count(thresholds.rate));
  if (absorbed >= kMost)
    return fmt::format("read-mostly: a local cache would absorb {} at {} writes{}",
                       format_percent(absorbed), rate_of(key.writes, key),
                       copies_help ? ", or " + spread : "");
  if (copies_help) return "read-mostly, but written too often to cache locally: " + spread;
  return fmt::format("write-hot: {} writes; split it over several keys, or batch the writes",
                     rate_of(key.writes, key));
}

Line dominant_client(const KeyView& key, std::size_t clients) {
  const auto dominates = [&](const std::vector<Part>& parts) {
    return !parts.empty() && parts.front().count >= kDominantShare * key.count;
  };
  const bool by_address = dominates(key.clients) && std::max(clients, key.clients.size()) > 1;
  const bool by_name = dominates(key.client_names);
  if (!by_address && !(by_name && key.client_names.size() > 1)) return std::nullopt;
  std::string who = key.clients.front().name;
  if (by_name) {
    const std::string name = display_text(key.client_names.front().name, Naming::masked);
    who = by_address ? fmt::format("{} ({})", who, name) : name;
  }
  const double count = (by_address ? key.clients : key.client_names).front().count;
  return fmt::format("one client, {}, sends {}: limit it", who, format_percent(count / key.count));
}

}  // namespace

std::string advise(const KeyView& key, std::size_t clients, const Thresholds& thresholds) {
  if (key.count <= 0) return {};
  Line line = refused(key);
  if (!line) line = missing(key, thresholds);
  if (!line) line = large(key);
  if (!line) line = busy(key, thresholds);
  const Line client = dominant_client(key, clients);
  return client ? fmt::format("{}; {}", *line, *client) : *line;
}

}  // namespace hotkeyd

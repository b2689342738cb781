#include "detect/advice.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <optional>

#include "base/units.hpp"
#include "names/masking.hpp"

namespace hotkeyd {
namespace {

constexpr double kMost = 0.5;
constexpr double kNearlyAll = 0.9;
constexpr double kNotableMissRatio = 0.02;
constexpr double kLargeBytes = 10'000;
constexpr double kDominantShare = 0.75;
constexpr double kMostCopies = 100;

using Line = std::optional<std::string>;

// Figures scaled up from paired replies can exceed the count.
double share_of(double part, const KeyView& key) { return std::min(part / key.count, 1.0); }

// The window may reach back before the onset, so its proportions are applied to the rate now.
std::string rate_of(double part, const KeyView& key) {
  return format_count(key.verdict.qps * share_of(part, key)) + "/s";
}

Line refused(const KeyView& key) {
  if (key.redirects > kMost * key.count)
    return fmt::format(
        "redirected: {} of requests belong to another node; have the clients refresh "
        "their slot map",
        format_percent(share_of(key.redirects, key)));
  if (key.errors > kMost * key.count)
    return fmt::format("failing: {} of requests get an error; fix the caller, and have it back off",
                       format_percent(share_of(key.errors, key)));
  return std::nullopt;
}

Line missing(const KeyView& key, const Thresholds& thresholds) {
  // Of all requests: the few reads of a write-hot key are beside the point.
  if (share_of(key.misses, key) < std::min(kNotableMissRatio, thresholds.miss_ratio))
    return std::nullopt;
  const double ratio = key.misses / std::max({key.reads, key.lookups, key.misses});
  if (ratio >= kNearlyAll || (key.writes == 0 && ratio > thresholds.miss_ratio))
    return fmt::format("absent: {} of reads miss ({}); cache the absence with a short TTL",
                       format_percent(ratio), rate_of(key.misses, key));
  if (key.writes > 0 && key.reads > key.writes)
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

// Reads divide among copies, but each copy takes every write.
Line copies(const KeyView& key, const Thresholds& thresholds) {
  const double write_rate = key.verdict.qps * share_of(key.writes, key);
  const double room = thresholds.rate - write_rate;
  if (room <= 0 || key.verdict.qps < thresholds.rate) return std::nullopt;
  const double count = std::floor((key.verdict.qps - write_rate) / room) + 1;
  if (count > kMostCopies) return std::nullopt;
  return fmt::format("{} copies would bring each under {}/s", count, format_count(thresholds.rate));
}

std::string busy(const KeyView& key, const Thresholds& thresholds) {
  // Each write costs every cache one read to fill again.
  const auto caches = static_cast<double>(std::max<std::size_t>(key.clients.size(), 1));
  const double absorbed = share_of(key.reads - (caches * key.writes), key);
  const Line spread = copies(key, thresholds);
  if (absorbed >= kMost)
    return fmt::format("read-mostly: a local cache would absorb {} at {} writes{}",
                       format_percent(absorbed), rate_of(key.writes, key),
                       spread ? ", or " + *spread : "");
  if (spread && key.reads > key.writes)
    return "read-mostly, but written too often to cache locally: " + *spread;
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
  std::string who = by_address ? key.clients.front().name : "";
  if (by_name) {
    const std::string name = display_text(key.client_names.front().name, Naming::masked);
    who = by_address ? fmt::format("{} ({})", who, name) : name;
  }
  const double count = (by_address ? key.clients : key.client_names).front().count;
  return fmt::format("one client, {}, sends {}: limit it", who,
                     format_percent(share_of(count, key)));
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

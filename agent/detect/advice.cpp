#include "detect/advice.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <optional>

#include "base/units.hpp"
#include "detect/blame.hpp"
#include "detect/cost_advice.hpp"

namespace hotkeyd {
namespace {

constexpr double kMost = 0.5;
constexpr double kNearlyAll = 0.9;
constexpr double kNotableMissRatio = 0.02;
constexpr double kLargeBytes = 10'000;
constexpr double kMostCopies = 100;

using Line = std::optional<std::string>;

// Figures scaled up from paired replies can exceed the count.
double share_of(double part, const Traffic& key) { return std::min(part / key.count, 1.0); }

std::string rate_of(double part, const Spell& spell) {
  return format_count(spell.rates[kRequests] * share_of(part, spell.traffic)) + "/s";
}

Line refused(const Traffic& key) {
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

Line missing(const Spell& spell, const Thresholds& thresholds) {
  const Traffic& key = spell.traffic;
  // Of all requests: the few reads of a write-hot key are beside the point.
  if (share_of(key.misses, key) < std::min(kNotableMissRatio, thresholds.miss_ratio))
    return std::nullopt;
  const double ratio = key.misses / std::max({key.reads, key.lookups, key.misses});
  if (ratio >= kNearlyAll || (key.writes == 0 && ratio > thresholds.miss_ratio))
    return fmt::format("absent: {} of reads miss ({}); cache the absence with a short TTL",
                       format_percent(ratio), rate_of(key.misses, spell));
  if (key.writes > 0 && key.reads > key.writes)
    return fmt::format(
        "missing at each expiry: {} of reads miss until it is set again; give it a "
        "longer TTL and refresh it in the background",
        format_percent(ratio));
  return std::nullopt;
}

Line large(const Spell& spell) {
  const Traffic& key = spell.traffic;
  const double size = (key.bytes_in + key.bytes_out) / key.count;
  if (size < kLargeBytes) return std::nullopt;
  if (const Line cheaper = cheaper_way(key.commands, key.count))
    return fmt::format("large: {} a request, {}/s in all; {}", format_bytes(size),
                       format_bytes(size * spell.rates[kRequests]), *cheaper);
  return fmt::format(
      "large: {} a request, {}/s in all; shrink it: compress it, split it, or {} "
      "only the fields in use",
      format_bytes(size), format_bytes(size * spell.rates[kRequests]),
      key.bytes_in > key.bytes_out ? "write" : "read");
}

// Reads divide among copies, but each copy takes every write. Copies help only on other nodes.
Line copies(const Spell& spell, const Circumstances& circumstances) {
  const double limit = circumstances.thresholds.rate;
  const double rate = spell.rates[kRequests];
  const double write_rate = rate * share_of(spell.traffic.writes, spell.traffic);
  if (!circumstances.cluster || spell.kind != Kind::key || write_rate >= limit || rate < limit)
    return std::nullopt;
  const double count = std::floor((rate - write_rate) / (limit - write_rate)) + 1;
  if (count > kMostCopies) return std::nullopt;
  return fmt::format("{} copies would bring each under {}/s", count, format_count(limit));
}

std::string busy(const Spell& spell, const Circumstances& circumstances) {
  const Traffic& key = spell.traffic;
  // Each write costs every cache one read to fill again.
  const auto caches = static_cast<double>(std::max<std::size_t>(key.clients.size(), 1));
  const double absorbed = share_of(key.reads - (caches * key.writes), key);
  const Line spread = copies(spell, circumstances);

  if (absorbed >= kMost)
    return fmt::format("read-mostly: a local cache would absorb {} at {} writes{}",
                       format_percent(absorbed), rate_of(key.writes, spell),
                       spread ? ", or " + *spread : "");
  if (key.reads > key.writes)
    return "read-mostly, but written too often to cache locally: " +
           spread.value_or("read it from a replica, or write it less often");
  return fmt::format("write-hot: {} writes; {}batch the writes", rate_of(key.writes, spell),
                     circumstances.cluster ? "split it over several keys, or " : "");
}

std::string remedy_for_keys(const Spell& spell, const Circumstances& circumstances) {
  Line line = refused(spell.traffic);
  if (!line) line = missing(spell, circumstances.thresholds);
  if (!line) line = large(spell);
  return line ? *line : busy(spell, circumstances);
}

std::string remedy(const Spell& spell, const Circumstances& circumstances) {
  switch (spell.kind) {
    case Kind::family:
      return fmt::format("{} keys are hot together, and as a whole {}", spell.key_count,
                         remedy_for_keys(spell, circumstances));
    case Kind::slot:
      return refused(spell.traffic)
          .value_or(
              "crowded slot: its keys cannot be spread over nodes; give them more than one hash "
              "tag, or give the slot a node of its own");
    default:
      return remedy_for_keys(spell, circumstances);
  }
}

}  // namespace

std::string advise(const Spell& spell, const Circumstances& circumstances) {
  if (spell.count() <= 0) return {};
  const std::string line = spell.is_costly() ? advise_on_cost(spell) : remedy(spell, circumstances);
  const Line client =
      spell.is_costly() ? blame_for_cost(spell) : blame(spell.traffic, circumstances);
  return client ? fmt::format("{}; {}", line, *client) : line;
}

}  // namespace hotkeyd

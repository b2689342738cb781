#include "detect/blame.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "base/units.hpp"
#include "names/masking.hpp"

namespace hotkeyd {
namespace {

constexpr double kDominantShare = 0.75;
constexpr double kFewestSamples = 8;
constexpr double kDeviations = 3;

using Parts = std::vector<Part> Traffic::*;

struct Culprit {
  const Part* client;
  double added_qps;  // since before the onset
};

// Whether the key was busy before, and has grown. Its largest sender may then be an innocent one.
bool grew_from_much(const Traffic& now, const Traffic& before) {
  return before.qps >= 0.25 * now.qps && before.qps <= 0.9 * now.qps;
}

// The variance of a client's rate, from sampling and from requests arriving by chance.
double variance_of(double count, const Traffic& traffic) {
  const double weight = 1 + ratio(traffic.count, traffic.samples);
  return ratio(count * weight, traffic.seconds * traffic.seconds);
}

std::optional<Culprit> who_added_most(const Traffic& now, const Traffic& before, Parts parts) {
  double all_added = 0;
  double noise = 0;
  Culprit leader{nullptr, 0};
  for (const Part& client : now.*parts) {
    const auto earlier = std::ranges::find(before.*parts, client.name, &Part::name);
    const double count_before = earlier == (before.*parts).end() ? 0 : earlier->count;
    const double added = ratio(client.count, now.seconds) - ratio(count_before, before.seconds);
    const double deviation =
        std::sqrt(variance_of(client.count, now) + variance_of(count_before, before));
    if (added > deviation) all_added += added;
    if (added <= leader.added_qps) continue;
    leader = {&client, added};
    noise = deviation;
  }
  const bool dominates =
      leader.added_qps >= kDominantShare * std::max(all_added, (now.qps - before.qps) * 0.9);
  if (!leader.client || !dominates || leader.added_qps < kDeviations * noise) return std::nullopt;
  return leader;
}

std::optional<Culprit> culprit_among(const Traffic& now, const Traffic& before, Parts parts) {
  if ((now.*parts).empty() || now.samples < kFewestSamples) return std::nullopt;
  if (grew_from_much(now, before)) return who_added_most(now, before, parts);
  const Part& largest = (now.*parts).front();
  if (largest.count < kDominantShare * now.count) return std::nullopt;
  return Culprit{&largest, 0};
}

}  // namespace

std::optional<std::string> blame_for_cost(const Spell& spell) {
  if (spell.clients().empty() || spell.count() < kFewestSamples) return std::nullopt;
  const Part& largest = spell.clients().front();
  if (largest.count < kDominantShare * spell.count()) return std::nullopt;
  return fmt::format("one client, {}, causes {}", largest.name,
                     format_percent(largest.count / spell.count()));
}

std::optional<std::string> blame(const Traffic& traffic, const Circumstances& circumstances) {
  auto address = culprit_among(traffic, circumstances.before, &Traffic::clients);
  const auto name = culprit_among(traffic, circumstances.before, &Traffic::client_names);
  if (std::max(circumstances.clients, traffic.clients.size()) <= 1) address.reset();
  if (!address && !(name && traffic.client_names.size() > 1)) return std::nullopt;

  std::string who = address ? address->client->name : "";
  if (name) {
    const std::string text = display_text(name->client->name, Naming::masked);
    who = address ? fmt::format("{} ({})", who, text) : text;
  }
  const Culprit& culprit = address ? *address : *name;
  const double share = std::min(culprit.client->count / traffic.count, 1.0);
  if (share < kDominantShare)
    return fmt::format("one client, {}, brought the increase of {}/s: limit it", who,
                       format_count(culprit.added_qps));
  return fmt::format("one client, {}, sends {}: limit it", who, format_percent(share));
}

}  // namespace hotkeyd

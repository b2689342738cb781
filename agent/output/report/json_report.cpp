#include "output/report/json_report.hpp"

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>

#include "names/masking.hpp"
#include "output/report/blindness.hpp"
#include "output/report/figures.hpp"

namespace hotkeyd {
namespace {

using Json = nlohmann::ordered_json;

constexpr int kSchema = 1;

std::int64_t whole(double count) { return std::llround(count); }

template <typename Value>
Json or_null(const std::optional<Value>& value) {
  return value ? Json(*value) : Json();
}

template <typename Item, typename Render>
Json array_of(const std::vector<Item>& items, Render render) {
  Json array = Json::array();
  for (const Item& item : items) array.push_back(render(item));
  return array;
}

// Only names that a user chose need masking; addresses, commands and numbers do not.
Json breakdown(const std::vector<Part>& parts, Naming naming = Naming::real) {
  Json object = Json::object();
  for (const Part& part : parts) object[display_text(part.name, naming)] = whole(part.count);
  return object;
}

Json reasons_json(const Verdict& verdict) {
  return array_of(verdict.reasons, [](Reason reason) { return name_of(reason); });
}

void add_verdict(Json& object, const KeyView& key) {
  object["score"] = key.verdict.score;
  object["onset"] = rfc3339(key.verdict.onset);
  object["verdict_qps"] = key.verdict.qps;
  object["verdict_bytes_per_second"] = key.verdict.bytes_per_second;
  object["peak_qps"] = key.verdict.peak_qps;
  object["peak_bytes_per_second"] = key.verdict.peak_bytes_per_second;
  object["advice"] = key.advice;
}

Json key_json(const KeyView& key, Naming naming) {
  const bool hot = key.verdict.heat == Heat::hot;
  Json object;
  object["key"] = display(key.name, naming);
  object["count"] = whole(key.count);
  object["qps"] = key.qps;
  object["qps_at_least"] = key.qps_at_least;
  object["share"] = key.share;
  object["reads"] = whole(key.reads);
  object["writes"] = whole(key.writes);
  object["lookups"] = whole(key.lookups);
  object["misses"] = whole(key.misses);
  object["errors"] = whole(key.errors);
  object["redirects"] = whole(key.redirects);
  object["bytes_in"] = whole(key.bytes_in);
  object["bytes_out"] = whole(key.bytes_out);
  object["largest_reply_bytes"] = key.largest_reply;
  object["reply_seconds"] = or_null(key.reply_seconds);
  object["slot"] = or_null(key.slot);
  object["state"] = name_of(key.verdict.heat);
  object["hot"] = hot;
  object["reasons"] = hot ? reasons_json(key.verdict) : Json::array();
  if (key.verdict.heat != Heat::normal) add_verdict(object, key);
  object["commands"] = breakdown(key.commands);
  object["clients"] = breakdown(key.clients);
  object["client_names"] = breakdown(key.client_names, naming);
  object["databases"] = breakdown(key.databases);
  return object;
}

Json spell_json(const Spell& spell, Naming naming) {
  Json object;
  object["key"] = display(spell.key.name, naming);
  object["reasons"] = reasons_json(spell.key.verdict);
  add_verdict(object, spell.key);
  object["end"] = spell.end ? Json(rfc3339(*spell.end)) : Json();
  object["clients"] = breakdown(spell.key.clients);
  return object;
}

Json pattern_json(const PatternView& pattern) {
  Json object;
  object["pattern"] = escape(pattern.pattern);
  object["count"] = whole(pattern.count);
  object["share"] = pattern.share;
  object["dominant"] = pattern.dominant;
  return object;
}

Json slot_json(const SlotView& slot) {
  Json object;
  object["slot"] = slot.slot;
  object["count"] = whole(slot.count);
  object["share"] = slot.share;
  object["hot"] = slot.hot;
  return object;
}

Json coverage_json(const ServerView& server) {
  const Coverage& coverage = server.coverage;
  Json object;
  object["sample_ratio"] = coverage.sample_ratio;
  object["unseen_ratio"] = unseen_share(server);
  object["parsed_bytes"] = whole(coverage.parsed_bytes);
  object["lost_samples"] = whole(coverage.lost_samples);
  object["unparsed_bytes"] = whole(coverage.unparsed_bytes);
  object["unpaired_replies"] = whole(coverage.unpaired_replies);
  object["encrypted_bytes"] = whole(coverage.encrypted_bytes);
  object["paused_seconds"] = coverage.paused_seconds;
  return object;
}

Json server_json(const ServerView& server, Naming naming) {
  Json object;
  object["server"] = server.server;
  object["pid"] = server.pid;
  object["program"] = server.program;
  object["up"] = server.up;
  object["seconds"] = server.seconds;
  object["commands"] = whole(server.commands);
  object["bytes_in"] = whole(server.bytes_in);
  object["bytes_out"] = whole(server.bytes_out);
  object["cpu_share"] = server.cpu_share;
  object["coverage"] = coverage_json(server);
  object["warnings"] = blindness_warnings(server);
  object["keys"] = array_of(server.keys, [&](const KeyView& key) { return key_json(key, naming); });
  object["patterns"] = array_of(server.patterns, pattern_json);
  object["slots"] = array_of(server.slots, slot_json);
  object["command_mix"] = breakdown(server.command_mix);
  object["clients"] = breakdown(server.clients);
  object["spells"] =
      array_of(server.spells, [&](const Spell& spell) { return spell_json(spell, naming); });
  return object;
}

Json snapshot_warnings(const Snapshot& snapshot) {
  return snapshot.servers.empty() ? Json::array({kNoServers}) : Json::array();
}

Json summary_json(const ServerView& server) {
  Json object;
  object["server"] = server.server;
  object["up"] = server.up;
  object["hot_keys"] = std::ranges::count_if(
      server.keys, [](const KeyView& key) { return key.verdict.heat == Heat::hot; });
  object["unseen"] = unseen_share(server) >= kMaterialShare;
  return object;
}

// One decimal is enough for a plot, and keeps the document small.
Json rates_json(const Trend& trend) {
  const auto rounded = [](float rate) { return std::round(rate * 10.0) / 10; };
  Json object;
  object["fine"] = array_of(trend.fine, rounded);
  object["coarse"] = array_of(trend.coarse, rounded);
  return object;
}

}  // namespace

std::string json_report(const Snapshot& snapshot, Naming naming) {
  Json report;
  report["schema"] = kSchema;
  report["taken"] = rfc3339(snapshot.taken);
  report["duration_seconds"] = snapshot.duration_seconds;
  report["hook"] = snapshot.hook;
  report["warnings"] = snapshot_warnings(snapshot);
  report["servers"] = array_of(
      snapshot.servers, [&](const ServerView& server) { return server_json(server, naming); });
  return report.dump(2) + '\n';
}

std::string json_overview(const Snapshot& snapshot) {
  Json overview;
  overview["schema"] = kSchema;
  overview["taken"] = rfc3339(snapshot.taken);
  overview["warnings"] = snapshot_warnings(snapshot);
  overview["servers"] = array_of(snapshot.servers, summary_json);
  return overview.dump();
}

std::string json_server_view(const Snapshot& snapshot, const ServerView& server, Naming naming) {
  Json view = server_json(server, naming);
  view["schema"] = kSchema;
  view["taken"] = rfc3339(snapshot.taken);
  view["step_seconds"]["fine"] = Trend::kFineSeconds;
  view["step_seconds"]["coarse"] = Trend::kCoarseSeconds;
  view["load"] = rates_json(server.load);
  view["trends"] = array_of(server.trends, [&](const Trend& trend) {
    Json object = rates_json(trend);
    object["key"] = display(trend.key, naming);
    return object;
  });
  return view.dump();
}

}  // namespace hotkeyd

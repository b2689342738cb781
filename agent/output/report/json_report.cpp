#include "output/report/json_report.hpp"

#include <algorithm>
#include <cmath>

#include "output/report/spell_json.hpp"
#include "output/report/words.hpp"

namespace hotkeyd {
namespace {

constexpr int kSchema = 1;

void add_verdict(Json& object, const Spell& spell) {
  object["score"] = spell.score;
  object["onset"] = rfc3339(spell.onset);
  add_rates(object, "verdict_", spell.kind, spell.rates);
  add_rates(object, "peak_", spell.kind, spell.peaks);
}

Json key_json(const KeyView& key, const ServerView& server, Naming naming) {
  const bool hot = key.state == State::hot;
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
  if (server.attributes_cpu()) object["cpu_share"] = key.cpu_share;
  object["largest_reply_bytes"] = key.largest_reply;
  object["reply_seconds"] = or_null(key.reply_seconds);
  object["slot"] = or_null(key.slot);
  object["state"] = name_of(key.state);
  object["hot"] = hot;
  object["reasons"] = hot ? reasons_json(key.spell->reasons) : Json::array();
  if (key.state != State::normal) add_verdict(object, *key.spell);
  if (key.state != State::normal || !key.advice.empty()) object["advice"] = key.advice;
  object["commands"] = breakdown(key.commands);
  object["clients"] = breakdown(key.clients);
  object["client_names"] = breakdown(key.client_names, naming);
  object["databases"] = breakdown(key.databases);
  return object;
}

Json pattern_json(const PatternView& pattern, const ServerView& server) {
  Json object;
  object["pattern"] = escape(pattern.pattern);
  object["count"] = whole(pattern.count);
  object["share"] = pattern.share;
  if (server.attributes_cpu()) object["cpu_share"] = pattern.cpu_share;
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
  object["warnings"] = server.coverage_warnings;
  object["sample_ratio"] = coverage.sample_ratio;
  object["unseen_ratio"] = server.coverage.unseen_share;
  object["parsed_bytes"] = whole(coverage.parsed_bytes);
  object["lost_samples"] = whole(coverage.lost_samples);
  object["unparsed_bytes"] = whole(coverage.unparsed_bytes);
  object["unpaired_replies"] = whole(coverage.unpaired_replies);
  object["encrypted_bytes"] = whole(coverage.encrypted_bytes);
  object["paused_seconds"] = coverage.paused_seconds;
  return object;
}

template <typename Render>
Json by_cpu_part(Render render) {
  Json object;
  for (std::size_t part = 0; part < kCpuPartNames.size(); ++part)
    object[std::string(kCpuPartNames.at(part))] = render(part);
  return object;
}

Json cpu_shares_json(const std::vector<Part>& parts) {
  Json object = Json::object();
  for (const Part& part : by_cpu(parts)) object[escape(part.name)] = part.cpu_share;
  return object;
}

Json server_json(const ServerView& server, Naming naming) {
  Json object;
  object["server"] = server.server;
  object["pid"] = server.pid;
  object["program"] = server.program;
  object["up"] = server.up;
  object["cluster"] = server.cluster;
  object["last_exit"] = server.last_exit ? Json(rfc3339(*server.last_exit)) : Json();
  object["status"] = name_of(server.status);
  object["headline"] = headline(server, naming);
  object["findings"] = array_of(server.findings, [&](const SpellPtr& spell) {
    Json finding = spell_json(*spell, naming);
    finding["reasons"] = reasons_json(spell->reasons);
    return finding;
  });
  object["seconds"] = server.seconds;
  object["commands"] = whole(server.commands);
  object["bytes_in"] = whole(server.bytes_in);
  object["bytes_out"] = whole(server.bytes_out);
  object["cpu_share"] = server.cpu_share;
  object["cpu_parts"] = by_cpu_part([&](std::size_t part) { return server.cpu_parts.at(part); });
  object["command_cpu"] = cpu_shares_json(server.command_mix);
  object["client_cpu"] = cpu_shares_json(server.clients);
  object["coverage"] = coverage_json(server);
  object["warnings"] = warnings_of(server);
  object["keys"] =
      array_of(server.keys, [&](const KeyView& key) { return key_json(key, server, naming); });
  object["patterns"] = array_of(
      server.patterns, [&](const PatternView& pattern) { return pattern_json(pattern, server); });
  object["slots"] = array_of(server.slots, slot_json);
  object["command_mix"] = breakdown(server.command_mix);
  object["clients"] = breakdown(server.clients);
  object["spells"] =
      array_of(server.spells, [&](const SpellPtr& spell) { return spell_json(*spell, naming); });
  return object;
}

Json snapshot_warnings(const Snapshot& snapshot) {
  return snapshot.servers.empty() ? Json::array({kNoServers}) : Json::array();
}

Json summary_json(const ServerView& server, Naming naming) {
  Json object;
  object["server"] = server.server;
  object["up"] = server.up;
  object["status"] = name_of(server.status);
  object["headline"] = headline(server, naming);
  object["trouble"] = trouble_of(server).first;
  object["hot_keys"] = server.keys_that_are(State::hot);
  object["unseen"] = server.is_partly_unseen();
  return object;
}

// A plot needs few decimals, and that keeps the document small.
Json rates_json(const Trend& trend, double steps = 10) {
  const auto rounded = [&](float rate) { return std::round(rate * steps) / steps; };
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
  report["attached_seconds"] = snapshot.attached_seconds;
  report["looks"] = snapshot.looks;
  report["warnings"] = snapshot_warnings(snapshot);
  report["servers"] = array_of(
      snapshot.servers, [&](const ServerView& server) { return server_json(server, naming); });
  return report.dump(2) + '\n';
}

std::string json_overview(const Snapshot& snapshot, Naming naming) {
  Json overview;
  overview["schema"] = kSchema;
  overview["taken"] = rfc3339(snapshot.taken);
  overview["warnings"] = snapshot_warnings(snapshot);
  overview["servers"] = array_of(
      snapshot.servers, [&](const ServerView& server) { return summary_json(server, naming); });
  return overview.dump();
}

std::string json_server_view(const Snapshot& snapshot, const ServerView& server, Naming naming) {
  Json view = server_json(server, naming);
  view["schema"] = kSchema;
  view["taken"] = rfc3339(snapshot.taken);
  view["step_seconds"]["fine"] = Trend::kFineSeconds;
  view["step_seconds"]["coarse"] = Trend::kCoarseSeconds;
  view["load"] = rates_json(server.load);
  view["cpu_trends"] =
      by_cpu_part([&](std::size_t part) { return rates_json(server.cpu_trends.at(part), 1000); });
  view["trends"] = array_of(server.trends, [&](const Trend& trend) {
    Json object = rates_json(trend);
    object["key"] = display(trend.key, naming);
    return object;
  });
  return view.dump();
}

}  // namespace hotkeyd

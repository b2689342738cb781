#include "output/report/table_report.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <span>

#include "base/units.hpp"
#include "names/masking.hpp"
#include "output/report/blindness.hpp"
#include "output/report/figures.hpp"
#include "output/report/text_layout.hpp"

namespace hotkeyd {
namespace {

constexpr std::size_t kCompactRows = 5;
constexpr std::size_t kPartsOfAKey = 3;
constexpr double kNotableSlotShare = 0.01;

template <typename Item>
std::span<const Item> first(const std::vector<Item>& items, std::size_t most) {
  return {items.data(), std::min(items.size(), most)};
}

// Blank for zero, so that a column with nothing to say is left out.
std::string percent_cell(double part, double whole) {
  return part > 0 ? format_percent(ratio(part, whole)) : "";
}

std::string bytes_cell(double bytes) { return bytes > 0 ? format_bytes(bytes) : ""; }

std::string header(const ServerView& server) {
  const Coverage& coverage = server.coverage;
  std::string text = fmt::format("Server {} (pid {}{}), over {:.1f} s\n", server.server, server.pid,
                                 server.up ? "" : ", exited", server.seconds);
  text += fmt::format("  Load      {} commands/s, {}/s in, {}/s out, {} of a core\n",
                      format_count(ratio(server.commands, server.seconds)),
                      format_bytes(ratio(server.bytes_in, server.seconds)),
                      format_bytes(ratio(server.bytes_out, server.seconds)),
                      format_percent(server.cpu_share));
  text += fmt::format("  Coverage  {} sampled{}, {} unseen", format_percent(coverage.sample_ratio),
                      coverage.sample_ratio < 1 ? " (figures are estimates)" : "",
                      format_percent(unseen_share(server)));
  if (coverage.unpaired_replies > 0) {
    text += fmt::format(", {} of replies unpaired",
                        percent_cell(coverage.unpaired_replies, server.commands));
  }
  text += '\n';
  for (const std::string& warning : blindness_warnings(server)) {
    text += wrapped("  Warning   ", warning);
  }
  return text;
}

std::string parts_line(std::string_view lead, const std::vector<Part>& parts, double total,
                       Naming naming = Naming::real) {
  return parts.empty() ? "" : wrapped(lead, parts_text(parts, total, kPartsOfAKey, naming));
}

std::string key_verdict(std::string_view state, const KeyView& key, std::optional<WallTime> end,
                        Naming naming) {
  const Verdict& verdict = key.verdict;
  std::string text = fmt::format("\n{}  {}\n", state, key_text(key, naming));
  // The window's own figures lag after an onset, and a whole run dilutes a short spell.
  text +=
      wrapped("  Why       ",
              fmt::format("{}: {}/s and {}/s while hot; peak {}/s and {}/s; score {:.2f}",
                          reasons_text(verdict), format_count(verdict.qps),
                          format_bytes(verdict.bytes_per_second), format_count(verdict.peak_qps),
                          format_bytes(verdict.peak_bytes_per_second), verdict.score));
  text += fmt::format("  Since     {}{}\n", rfc3339(verdict.onset),
                      end ? ", until " + rfc3339(*end) : "");
  text += parts_line("  Clients   ", key.clients, key.count);
  text += parts_line("  Named     ", key.client_names, key.count, naming);
  text += parts_line("  Commands  ", key.commands, key.count);
  text += parts_line("  Database  ", key.databases, key.count);
  if (key.reply_seconds) {
    text += fmt::format("  Replies   up to {}, written after {:.3f} ms on average\n",
                        format_bytes(static_cast<double>(key.largest_reply)),
                        *key.reply_seconds * 1000);
  }
  if (!key.advice.empty()) text += wrapped("  Advice    ", key.advice);
  return text;
}

std::string nothing_hot(const ServerView& server) {
  if (saw_no_traffic(server)) return "\nNo verdict: there was no traffic to judge.\n";
  const double unseen = unseen_share(server);
  if (unseen < kMaterialShare) return "\nNo hot keys.\n";
  return fmt::format("\nNo verdict: a hot key may hide in the {} of the traffic that was unseen.\n",
                     format_percent(unseen));
}

std::string verdicts(const ServerView& server, Naming naming) {
  const std::vector<const KeyView*> hot = keys_by_score(server, Heat::hot);
  std::string text = hot.empty() ? nothing_hot(server) : "";
  for (const KeyView* key : hot) {
    // In the report of a whole run, a key stays hot after its spell has ended.
    const auto spell = std::ranges::find_if(
        server.spells, [&](const Spell& other) { return other.key.name == key->name; });
    text +=
        key_verdict("HOT", *key, spell == server.spells.end() ? std::nullopt : spell->end, naming);
  }
  for (const Spell& spell : server.spells) {
    const bool shown =
        std::ranges::any_of(hot, [&](const KeyView* key) { return key->name == spell.key.name; });
    if (spell.end && !shown) text += key_verdict("COOLED", spell.key, spell.end, naming);
  }
  for (const SlotView& slot : server.slots) {
    if (!slot.hot) continue;
    text += fmt::format("\nHOT SLOT  {} takes {} of key accesses\n", slot.slot,
                        format_percent(slot.share));
  }
  for (const PatternView& pattern : server.patterns) {
    if (!pattern.dominant) continue;
    text += fmt::format("\nDOMINANT PATTERN  {} takes {} of key accesses\n",
                        escape(pattern.pattern), format_percent(pattern.share));
  }
  return text;
}

std::string section(const std::vector<Row>& rows) {
  return rows.size() > 1 ? '\n' + aligned(rows) : "";
}

std::string key_ranking(const ServerView& server, Naming naming) {
  std::vector<Row> rows{
      {"REQ/S", "SHARE", "WRITES", "MISSES", "ERRORS", "MOVED", "IN/S", "OUT/S", "STATE", "KEY"}};
  for (const KeyView& key : server.keys) {
    const Heat heat = key.verdict.heat;
    rows.push_back({format_count(key.qps), format_percent(key.share),
                    percent_cell(key.writes, key.count), percent_cell(key.misses, key.lookups),
                    percent_cell(key.errors, key.count), percent_cell(key.redirects, key.count),
                    bytes_cell(ratio(key.bytes_in, server.seconds)),
                    bytes_cell(ratio(key.bytes_out, server.seconds)),
                    std::string(heat == Heat::normal ? "" : name_of(heat)), key_text(key, naming)});
  }
  return section(rows);
}

Row compact_row(const ServerView& server, double count, double share, std::string name) {
  // A fixed width lines the compact rankings up with each other.
  return {fmt::format("{:>5}", format_count(ratio(count, server.seconds))), format_percent(share),
          std::move(name)};
}

std::string pattern_ranking(const ServerView& server) {
  std::vector<Row> rows{{"REQ/S", "SHARE", "PATTERN"}};
  for (const PatternView& pattern : first(server.patterns, kCompactRows)) {
    rows.push_back(compact_row(server, pattern.count, pattern.share, escape(pattern.pattern)));
  }
  return section(rows);
}

std::string slot_ranking(const ServerView& server) {
  std::vector<Row> rows{{"REQ/S", "SHARE", "SLOT"}};
  for (const SlotView& slot : first(server.slots, kCompactRows)) {
    if (slot.share < kNotableSlotShare) continue;
    rows.push_back(compact_row(server, slot.count, slot.share, std::to_string(slot.slot)));
  }
  return section(rows);
}

std::string part_ranking(const ServerView& server, const std::vector<Part>& parts,
                         const std::string& heading) {
  std::vector<Row> rows{{"REQ/S", "SHARE", heading}};
  for (const Part& part : first(parts, kCompactRows)) {
    rows.push_back(
        compact_row(server, part.count, ratio(part.count, server.commands), escape(part.name)));
  }
  return section(rows);
}

}  // namespace

std::string table_report(const Snapshot& snapshot, Naming naming) {
  if (snapshot.servers.empty()) {
    return fmt::format("{}\n", kNoServers);
  }
  std::string text;
  for (const ServerView& server : snapshot.servers) {
    if (!text.empty()) text += '\n' + std::string(kReportColumns, '-') + '\n';
    text += header(server);
    text += verdicts(server, naming);
    text += key_ranking(server, naming);
    text += pattern_ranking(server);
    text += part_ranking(server, server.clients, "CLIENT");
    text += slot_ranking(server);
    text += part_ranking(server, server.command_mix, "COMMAND");
  }
  return text;
}

}  // namespace hotkeyd

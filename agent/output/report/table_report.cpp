#include "output/report/table_report.hpp"

#include <absl/strings/ascii.h>
#include <fmt/format.h>

#include <algorithm>
#include <span>

#include "base/units.hpp"
#include "names/masking.hpp"
#include "output/report/text_layout.hpp"
#include "output/report/words.hpp"

namespace hotkeyd {
namespace {

constexpr std::size_t kCompactRows = 5;
constexpr std::size_t kPartsOfAKey = 3;
constexpr double kNotableShare = 0.01;

template <typename Item>
std::span<const Item> first(const std::vector<Item>& items, std::size_t most) {
  return {items.data(), std::min(items.size(), most)};
}

// The busiest rows, and any other that takes much CPU.
template <typename Item>
std::vector<Item> leading(const std::vector<Item>& items) {
  std::vector<Item> rows;
  for (const Item& item : items)
    if (rows.size() < kCompactRows || item.cpu_share >= kNotableShare) rows.push_back(item);
  return rows;
}

// Blank for zero, so that a column with nothing to say is left out.
std::string percent_cell(double part, double whole) {
  return part > 0 ? format_percent(ratio(part, whole)) : "";
}

// A sample or two say nothing.
std::string cpu_cell(double share) { return share >= 0.002 ? format_percent(share) : ""; }

std::string bytes_cell(double bytes) { return bytes > 0 ? format_bytes(bytes) : ""; }

std::string header(const ServerView& server, Naming naming) {
  const Coverage& coverage = server.coverage;
  std::string text = fmt::format("Server {} (pid {}{}), over {:.1f} s\n", server.server, server.pid,
                                 server.up ? "" : ", exited", server.seconds);
  text += fmt::format("  Status    {}: {}.\n", name_of(server.status), headline(server, naming));
  text += fmt::format("  Load      {} commands/s, {}/s in, {}/s out, {} of a core\n",
                      format_count(ratio(server.commands, server.seconds)),
                      format_bytes(ratio(server.bytes_in, server.seconds)),
                      format_bytes(ratio(server.bytes_out, server.seconds)),
                      format_percent(server.cpu_share));
  if (const std::string parts = cpu_parts_text(server, kCpuPartNames.size()); !parts.empty())
    text += wrapped("  CPU       ", parts);
  text += fmt::format("  Coverage  {} sampled{}, {} unseen", format_percent(coverage.sample_ratio),
                      coverage.sample_ratio < 1 ? " (figures are estimates)" : "",
                      format_percent(server.coverage.unseen_share));
  if (coverage.unpaired_replies > 0) {
    text += fmt::format(", {} of replies unpaired",
                        percent_cell(coverage.unpaired_replies, server.commands));
  }
  text += '\n';
  for (const std::string& warning : warnings_of(server)) {
    text += wrapped("  Warning   ", warning);
  }
  return text;
}

std::string parts_line(std::string_view lead, const std::vector<Part>& parts, double total,
                       Naming naming = Naming::real) {
  return parts.empty() ? "" : wrapped(lead, parts_text(parts, total, kPartsOfAKey, naming));
}

// HOT, COOLED FAMILY
std::string title_of(const Spell& spell) {
  const std::string kind = spell.kind == Kind::key ? "" : fmt::format(" {}", name_of(spell.kind));
  return absl::AsciiStrToUpper(fmt::format("{}{}", name_of(spell.state), kind));
}

std::string finding_text(const Spell& spell, Naming naming) {
  const Traffic& traffic = spell.traffic;
  std::string text = fmt::format("\n{}  {}\n", title_of(spell), name_text(spell.name, naming));
  text += wrapped("  Why       ", fmt::format("{}: {} while hot; peak {}; score {:.2f}",
                                              reasons_text(spell.reasons), figures_text(spell),
                                              rates_text(spell.peaks), spell.score));
  std::string time = (spell.since_before ? "before " : "") + rfc3339(spell.onset);
  if (spell.end)
    time += fmt::format(", until {}, when it {}", rfc3339(*spell.end), ending_text(spell.state));
  text += wrapped("  Since     ", time);
  if (spell.kind != Kind::key && !spell.keys.empty())
    text += wrapped("  Keys      ", keys_text(spell, kCompactRows, naming));
  text += parts_line("  Clients   ", spell.clients(), spell.count());
  text += parts_line("  Named     ", traffic.client_names, traffic.count, naming);
  text += parts_line("  Commands  ", spell.commands(), spell.count());
  text += parts_line("  Database  ", traffic.databases, traffic.count);
  if (traffic.reply_seconds) {
    text += fmt::format("  Replies   up to {}, written after {:.3f} ms on average\n",
                        format_bytes(static_cast<double>(traffic.largest_reply)),
                        *traffic.reply_seconds * 1000);
  }
  if (!spell.advice.empty()) text += wrapped("  Advice    ", spell.advice);
  return text;
}

std::string section(const std::vector<Row>& rows) {
  return rows.size() > 1 ? '\n' + aligned(rows) : "";
}

std::string key_ranking(const ServerView& server, Naming naming) {
  std::vector<Row> rows{{"REQ/S", "SHARE", "CPU", "WRITES", "MISSES", "ERRORS", "MOVED", "IN/S",
                         "OUT/S", "STATE", "KEY"}};
  for (const KeyView& key : server.keys) {
    rows.push_back({format_count(key.qps), format_percent(key.share), cpu_cell(key.cpu_share),
                    percent_cell(key.writes, key.count), percent_cell(key.misses, key.lookups),
                    percent_cell(key.errors, key.count), percent_cell(key.redirects, key.count),
                    bytes_cell(ratio(key.bytes_in, server.seconds)),
                    bytes_cell(ratio(key.bytes_out, server.seconds)),
                    std::string(key.state == State::normal ? "" : name_of(key.state)),
                    name_text(key.name, naming)});
  }
  return section(rows);
}

Row compact_row(const ServerView& server, double count, double share, double cpu_share,
                std::string name) {
  // A fixed width lines the compact rankings up with each other.
  return {fmt::format("{:>5}", format_count(ratio(count, server.seconds))), format_percent(share),
          cpu_cell(cpu_share), std::move(name)};
}

std::string pattern_ranking(const ServerView& server) {
  std::vector<Row> rows{{"REQ/S", "SHARE", "CPU", "PATTERN"}};
  for (const PatternView& pattern : leading(server.patterns)) {
    rows.push_back(compact_row(server, pattern.count, pattern.share, pattern.cpu_share,
                               escape(pattern.pattern)));
  }
  return section(rows);
}

std::string slot_ranking(const ServerView& server) {
  std::vector<Row> rows{{"REQ/S", "SHARE", "CPU", "SLOT"}};
  for (const SlotView& slot : first(server.slots, kCompactRows)) {
    if (slot.share < kNotableShare) continue;
    rows.push_back(compact_row(server, slot.count, slot.share, 0, std::to_string(slot.slot)));
  }
  return section(rows);
}

std::string part_ranking(const ServerView& server, const std::vector<Part>& parts,
                         const std::string& heading) {
  std::vector<Row> rows{{"REQ/S", "SHARE", "CPU", heading}};
  for (const Part& part : leading(parts)) {
    rows.push_back(compact_row(server, part.count, ratio(part.count, server.commands),
                               part.cpu_share, escape(part.name)));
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
    text += header(server, naming);
    for (const SpellPtr& finding : server.findings) text += finding_text(*finding, naming);
    for (const KeyView& key : server.keys)
      if (key.state != State::hot && !key.advice.empty())
        text += fmt::format("\nSLOW  {}\n{}", name_text(key.name, naming),
                            wrapped("  Advice    ", key.advice));
    text += key_ranking(server, naming);
    text += pattern_ranking(server);
    text += part_ranking(server, server.clients, "CLIENT");
    text += slot_ranking(server);
    text += part_ranking(server, server.command_mix, "COMMAND");
  }
  return text;
}

}  // namespace hotkeyd

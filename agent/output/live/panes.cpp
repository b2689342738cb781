#include "output/live/panes.hpp"

#include <fmt/chrono.h>
#include <fmt/format.h>
#include <fnmatch.h>

#include <algorithm>

#include "base/units.hpp"
#include "output/report/blindness.hpp"
#include "output/report/figures.hpp"

namespace hotkeyd::live {
namespace {

constexpr std::size_t kBriefParts = 3;
constexpr std::size_t kMostParts = 10;
constexpr double kNearlyAll = 0.8;

std::string joined(const std::vector<std::string>& items, std::string_view separator = ", ") {
  return fmt::format("{}", fmt::join(items, separator));
}

std::string percent(double part, double whole) { return format_percent(ratio(part, whole)); }

std::string moment_text(WallTime time, WallTime now) {
  const auto seconds = std::max<std::int64_t>((now - time) / std::chrono::seconds(1), 0);
  const std::string age = seconds < 120    ? fmt::format("{} s", seconds)
                          : seconds < 7200 ? fmt::format("{} min", seconds / 60)
                                           : fmt::format("{} h", seconds / 3600);
  return fmt::format("{} ({} ago)", clock_text(time), age);
}

Lines coverage_lines(const ServerView& server, int width) {
  if (!server.up) return paragraph("Coverage", "The server has exited.", width, Style::warning);
  const std::vector<std::string> warnings = blindness_warnings(server);
  if (!warnings.empty()) return paragraph("Coverage", joined(warnings, " "), width, Style::warning);
  const double sampled = server.coverage.sample_ratio;
  return paragraph("Coverage",
                   fmt::format("Good: {}, {} unseen",
                               sampled < 1 ? "estimated from a sample of " + format_percent(sampled)
                                           : "no sampling",
                               format_percent(unseen_share(server))),
                   width, Style::good);
}

// Whether hot keys that `belong` to a slot or a pattern make up nearly all of its `count`. Naming
// the group as well would then blur the answer.
template <typename Test>
bool owed_to_hot_keys(const ServerView& server, double count, const Test& belong) {
  double explained = 0;
  for (const KeyView* key : keys_by_score(server, Heat::hot)) {
    if (belong(*key)) explained += key->count;
  }
  return explained >= kNearlyAll * count;
}

Span verdict_of(const ServerView& server) {
  std::vector<std::string> findings;
  if (const std::size_t hot = keys_by_score(server, Heat::hot).size())
    findings.push_back(fmt::format("{} hot key{}", hot, hot == 1 ? "" : "s"));
  for (const SlotView& slot : server.slots) {
    const auto belong = [&](const KeyView& key) { return key.slot == slot.slot; };
    if (slot.hot && !owed_to_hot_keys(server, slot.count, belong))
      findings.push_back(fmt::format("hot slot {} ({})", slot.slot, format_percent(slot.share)));
  }
  for (const PatternView& pattern : server.patterns) {
    const auto belong = [&](const KeyView& key) {
      return fnmatch(pattern.pattern.c_str(), key.name.head.c_str(), FNM_NOESCAPE) == 0;
    };
    if (!pattern.dominant || owed_to_hot_keys(server, pattern.count, belong)) continue;
    findings.push_back(fmt::format("heavy pattern {} ({})", escape(pattern.pattern),
                                   format_percent(pattern.share)));
  }
  const Style style = findings.empty() ? Style::warning : Style::hot;
  if (const std::size_t rising = keys_by_score(server, Heat::rising).size())
    findings.push_back(fmt::format("{} rising", rising));
  if (!findings.empty()) return {joined(findings), style};
  if (saw_no_traffic(server)) return {"None: there is no traffic to judge", style};
  if (unseen_share(server) >= kMaterialShare)
    return {"None: a hot key may hide in the unseen traffic", style};
  return {"No hot keys", Style::good};
}

std::string mix_text(const KeyView& key, double seconds) {
  std::string text = fmt::format("{} reads, {} writes", percent(key.reads, key.count),
                                 percent(key.writes, key.count));
  if (key.lookups > 0) text += fmt::format(", {} misses", percent(key.misses, key.lookups));
  if (key.errors > 0) text += fmt::format(", {} errors", percent(key.errors, key.count));
  if (key.redirects > 0) text += fmt::format(", {} moved", percent(key.redirects, key.count));
  return text + fmt::format("; {}/s in, {}/s out", format_bytes(ratio(key.bytes_in, seconds)),
                            format_bytes(ratio(key.bytes_out, seconds)));
}

Lines key_detail(const TableRow& row, const ServerView& server, WallTime now, int width,
                 bool whole) {
  const KeyView* shown = row.key;
  for (const Spell& spell : server.spells) {
    if (row.cooled && spell.key.name == row.key->name) shown = &spell.key;
  }
  const KeyView& key = *shown;
  const Verdict& verdict = key.verdict;
  const std::size_t most = whole ? kMostParts : kBriefParts;
  Lines lines;
  const auto add = [&](std::string_view label, const std::string& text,
                       Style style = Style::plain) {
    append(lines, paragraph(label, text, width, style));
  };
  if (whole) add("Key", row.name, Style::strong);
  if (verdict.heat != Heat::normal) {
    add(row.cooled                  ? "Was hot"
        : verdict.heat == Heat::hot ? "Hot by"
                                    : "Rising",
        fmt::format("{}: {} requests/s, {}/s; peak {}/s", reasons_text(verdict),
                    format_count(verdict.qps), format_bytes(verdict.bytes_per_second),
                    format_count(verdict.peak_qps)),
        row.style);
    add("Since", moment_text(verdict.onset, now) +
                     (row.cooled ? ", until " + moment_text(*row.cooled, now) : ""));
  }
  add("Traffic", mix_text(key, server.seconds));
  add("From", parts_text(key.clients, key.count, most, Naming::real));
  add("Advice", key.advice, Style::strong);
  add("Commands", parts_text(key.commands, key.count, most, Naming::real));
  if (!whole) return lines;
  add("Named", parts_text(key.client_names, key.count, most, Naming::real));
  add("Database", parts_text(key.databases, key.count, most, Naming::real));
  if (key.slot) add("Slot", std::to_string(*key.slot));
  if (key.reply_seconds) {
    add("Replies", fmt::format("up to {}, written after {:.3f} ms on average",
                               format_bytes(static_cast<double>(key.largest_reply)),
                               *key.reply_seconds * 1000));
  }
  if (row.trend) add("Trend", sparkline(row.trend->fine, width - 11), Style::label);
  return lines;
}

// The ranked keys that make up a client's, a slot's or a command's load.
std::vector<Part> keys_behind(const TableRow& row, Tab tab, const ServerView& server) {
  std::vector<Part> keys;
  for (const KeyView& key : server.keys) {
    if (tab == Tab::slots) {
      if (key.slot && std::to_string(*key.slot) == row.name)
        keys.push_back({key_text(key, Naming::real), key.count});
      continue;
    }
    for (const Part& part : tab == Tab::clients ? key.clients : key.commands) {
      if (escape(part.name) == row.name) keys.push_back({key_text(key, Naming::real), part.count});
    }
  }
  std::ranges::stable_sort(keys, std::greater{}, &Part::count);
  return keys;
}

}  // namespace

std::string clock_text(WallTime time) {
  return fmt::format("{:%T}", fmt::localtime(WallTime::clock::to_time_t(time)));
}

Lines summary_pane(const ServerView& server, int width) {
  const auto rate = [&](double count) { return ratio(count, server.seconds); };
  const std::string load =
      fmt::format("{} commands/s, {}/s in, {}/s out, CPU {}", format_count(rate(server.commands)),
                  format_bytes(rate(server.bytes_in)), format_bytes(rate(server.bytes_out)),
                  format_percent(server.cpu_share));
  Lines lines{{{" Load     ", Style::label},
               {load + " "},
               {sparkline(server.load.fine, width - 11 - width_of(load)), Style::label}}};
  append(lines, coverage_lines(server, width));
  const Span verdict = verdict_of(server);
  lines.push_back(
      {{" Verdict  ", Style::label}, {fitted(verdict.text, width - 10), verdict.style}});
  return lines;
}

Lines detail_pane(const TableRow& row, Tab tab, const ServerView& server, WallTime now, int width,
                  bool whole) {
  if (row.key) return key_detail(row, server, now, width, whole);
  const bool of_keys = tab == Tab::patterns || tab == Tab::slots;
  Lines lines = paragraph(
      "Share",
      fmt::format("{} of all {}", format_percent(row.share), of_keys ? "key accesses" : "commands"),
      width);
  if (tab == Tab::patterns) return lines;
  const std::vector<Part> keys = keys_behind(row, tab, server);
  for (const Part& key :
       std::span(keys).first(std::min(keys.size(), whole ? kMostParts : kBriefParts))) {
    lines.push_back({{&key == keys.data() ? " Top keys " : "          ", Style::label},
                     {fmt::format("{:>5}/s  {}", format_count(ratio(key.count, server.seconds)),
                                  fitted(key.name, width - 19))}});
  }
  return lines;
}

Lines help_pane(int width) {
  static constexpr std::array<std::pair<const char*, const char*>, 10> kHelp{{
      {"Tab 1-5", "Switch tabs; so do Left and Right"},
      {"Up Down", "Select a row; also j, k, PgUp, PgDn, Home and End"},
      {"Enter", "Show all about the selected row, or go back"},
      {"s r", "Sort by the next column; reverse the order"},
      {"/", "Filter by part of a name"},
      {"p Space", "Pause the screen; counting goes on"},
      {"n N", "Show the next or the previous server"},
      {"Esc", "Go back; at last, follow the worst key of the most troubled server"},
      {"?", "Show or hide this help"},
      {"q", "Quit"},
  }};
  Lines lines;
  for (const auto& [keys, effect] : kHelp) append(lines, paragraph(keys, effect, width));
  return lines;
}

}  // namespace hotkeyd::live

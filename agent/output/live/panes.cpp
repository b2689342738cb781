#include "output/live/panes.hpp"

#include <fmt/chrono.h>
#include <fmt/format.h>

#include <algorithm>

#include "base/units.hpp"
#include "output/live/cpu_bar.hpp"
#include "output/report/words.hpp"

namespace hotkeyd::live {
namespace {

constexpr std::size_t kBriefParts = 3;
constexpr std::size_t kMostParts = 10;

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
  const std::vector<std::string>& warnings = server.coverage_warnings;
  if (!warnings.empty()) return paragraph("Coverage", joined(warnings, " "), width, Style::warning);
  const double sampled = server.coverage.sample_ratio;
  return paragraph("Coverage",
                   fmt::format("Good: {}, {} unseen",
                               sampled < 1 ? "estimated from a sample of " + format_percent(sampled)
                                           : "no sampling",
                               format_percent(server.coverage.unseen_share)),
                   width, Style::good);
}

Span verdict_of(const ServerView& server) {
  const std::size_t rising = server.keys_that_are(State::rising);
  Style style = server.status <= Status::hot ? Style::hot : Style::warning;
  if (server.status == Status::calm && rising == 0) style = Style::good;
  return {fmt::format("{}: {}{}", name_of(server.status), headline(server, Naming::real),
                      rising > 0 ? fmt::format("; {} rising", rising) : ""),
          style};
}

std::string mix_text(const Traffic& key) {
  std::string text = fmt::format("{} reads, {} writes", percent(key.reads, key.count),
                                 percent(key.writes, key.count));
  if (key.lookups > 0) text += fmt::format(", {} misses", percent(key.misses, key.lookups));
  if (key.errors > 0) text += fmt::format(", {} errors", percent(key.errors, key.count));
  if (key.redirects > 0) text += fmt::format(", {} moved", percent(key.redirects, key.count));
  return text + fmt::format("; {}/s in, {}/s out", format_bytes(ratio(key.bytes_in, key.seconds)),
                            format_bytes(ratio(key.bytes_out, key.seconds)));
}

std::string peak_text(const Spell& spell) {
  const MeasureRow& row =
      kMeasures.at(spell.is_costly() || spell.peaks[kRequests] <= 0 ? kCpu : kRequests);
  const double peak = spell.peaks[row.measure];
  return peak > 0 ? "; peak " + row.text(peak) : "";
}

// Who and what is behind a row.
struct Sources {
  const std::vector<Part>* clients;
  const std::vector<Part>* commands;
  double total;
  bool by_cpu;

  [[nodiscard]] std::string text(const std::vector<Part>& parts, std::size_t most) const {
    return parts_text(parts, total, most, Naming::real) +
           (by_cpu && !parts.empty() ? ", by CPU" : "");
  }
};

Sources sources_of(const Spell* spell, const Traffic& key) {
  if (spell && spell->state != State::rising)
    return {&spell->clients(), &spell->commands(), spell->count(), spell->is_costly()};
  if (key.count > 0) return {&key.clients, &key.commands, key.count, false};
  return {&key.cpu_clients, &key.cpu_commands, key.cpu_samples, true};
}

Lines key_detail(const TableRow& row, WallTime now, int width, bool whole) {
  const Spell* spell = row.spell;
  const Traffic& key = spell && spell->state != State::rising ? spell->traffic : *row.traffic;
  const std::size_t most = whole ? kMostParts : kBriefParts;
  Lines lines;
  const auto add = [&](std::string_view label, const std::string& text,
                       Style style = Style::plain) {
    append(lines, paragraph(label, text, width, style));
  };
  if (whole) add(!spell || spell->kind == Kind::key ? "Key" : "Name", row.name, Style::strong);
  if (spell) {
    const char* label = spell->state == State::rising ? "Rising" : "Hot by";
    add(spell->end ? "Was hot" : label,
        fmt::format("{}: {}{}", reasons_text(spell->reasons), figures_text(*spell),
                    peak_text(*spell)),
        row.style);
    std::string time = (spell->since_before ? "before " : "") + moment_text(spell->onset, now);
    if (spell->end)
      time += fmt::format("; {} at {}", ending_text(spell->state), moment_text(*spell->end, now));
    add("Since", time);
    if (spell->kind != Kind::key) add("Keys", keys_text(*spell, most, Naming::real));
  }
  if (key.count > 0) add("Traffic", mix_text(key));
  const Sources sources = sources_of(spell, key);
  add("From", sources.text(*sources.clients, most));
  add("Advice", std::string(row.advice), Style::strong);
  add("Commands", sources.text(*sources.commands, most));
  if (!whole) return lines;
  if (key.cpu_share > 0) add("CPU", kMeasures[kCpu].text(key.cpu_share));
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
      if (key.count > 0 && key.slot && std::to_string(*key.slot) == row.name)
        keys.push_back({name_text(key.name, Naming::real), key.count});
      continue;
    }
    for (const Part& part : tab == Tab::clients ? key.clients : key.commands) {
      if (part.count > 0 && escape(part.name) == row.name)
        keys.push_back({name_text(key.name, Naming::real), part.count});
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
  lines.push_back(cpu_bar(server.cpu_parts, width));
  append(lines, paragraph(" ", server.cpu_warning, width, Style::warning));
  append(lines, coverage_lines(server, width));
  append(lines, paragraph("Lately", joined(server.event_warnings, " "), width, Style::warning));
  const Span verdict = verdict_of(server);
  lines.push_back(
      {{" Verdict  ", Style::label}, {fitted(verdict.text, width - 10), verdict.style}});
  return lines;
}

Lines detail_pane(const TableRow& row, Tab tab, const ServerView& server, WallTime now, int width,
                  bool whole) {
  if (row.traffic) return key_detail(row, now, width, whole);
  const bool of_keys = tab == Tab::patterns || tab == Tab::slots;
  std::vector<std::string> shares;
  if (row.share > 0)
    shares.push_back(fmt::format("{} of all {}", format_percent(row.share),
                                 of_keys ? "key accesses" : "commands"));
  if (row.cpu_share > 0) shares.push_back(kMeasures[kCpu].text(row.cpu_share));
  Lines lines = paragraph("Share", joined(shares), width);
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

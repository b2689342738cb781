#include "output/live/table.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cstring>
#include <set>

#include "base/units.hpp"
#include "output/report/words.hpp"

namespace hotkeyd::live {
namespace {

constexpr int kCellColumns = 7;   // or more, under a long heading
constexpr int kNameColumns = 18;  // cells give way, from the right, to keep this much

constexpr int kTrendSeconds = 20;  // a sparkline spans at least this

struct Widths {
  std::size_t cells;
  int name;
  int picture;
};

int cell_width(const Table& table, std::size_t column) {
  return std::max(kCellColumns, static_cast<int>(table.headings[column].size()) + 1);
}

Widths share_out(const Table& table, int width) {
  constexpr std::size_t kFewestCells = 2;
  std::size_t cells = 0;
  int rest = width - 2;
  while (cells + 1 < table.headings.size() &&
         (cells < kFewestCells || rest - cell_width(table, cells) >= kNameColumns))
    rest -= cell_width(table, cells++);
  const int picture = rest < kNameColumns + 8 ? 0 : std::min((rest / 4) + 1, 40);
  return {cells, rest - picture, picture};
}

int seconds_per_column(int columns) { return (kTrendSeconds - 1) / std::max(columns, 1) + 1; }

std::string trend_picture(const Trend& trend, int columns) {
  const std::size_t step = seconds_per_column(columns);
  std::vector<float> peaks;
  for (std::span rest(trend.fine); !rest.empty() && std::ssize(peaks) < columns;) {
    const std::size_t taken = std::min(step, rest.size());
    peaks.insert(peaks.begin(), std::ranges::max(rest.last(taken)));
    rest = rest.first(rest.size() - taken);
  }
  return sparkline(peaks, columns);
}

// The CPU sampler counts no requests, so what only it has seen has no rate.
Cell rate_cell(double rate) { return {rate > 0 ? format_count(rate) : "-", rate}; }

Cell cpu_cell(double share, const ServerView& server) {
  return {share > 0 || server.attributes_cpu() ? format_percent(share) : "-", share};
}

Cell share_cell(double share) { return {share > 0 ? format_percent(share) : "-", share}; }

// Findings by their rank, then the keys that they cover, rising keys, and spells that have ended.
void show_state(TableRow& row, const ServerView& server) {
  if (!row.spell) return;
  constexpr double kClass = 1e9;  // so far apart that nothing lifts a row into the next one
  const Spell& spell = *row.spell;
  Cell& cell = row.cells.front();
  if (spell.state == State::hot) {
    const auto rank = rank_of(spell, server.findings);
    cell = {"HOT", rank ? (5 * kClass) - static_cast<double>(*rank) : (3 * kClass) + spell.score};
    row.style = Style::hot;
  } else if (spell.state == State::rising) {
    cell = {"rising", (2 * kClass) + spell.score};
    row.style = Style::warning;
  } else {
    cell = {spell.state == State::unwatched ? "unseen" : std::string(name_of(spell.state)), kClass};
  }
}

std::vector<Cell> traffic_cells(const Traffic& traffic, Cell cpu) {
  const double bytes = bytes_per_second(traffic);
  return {{},
          rate_cell(traffic.qps),
          share_cell(traffic.share),
          std::move(cpu),
          {bytes > 0 ? format_bytes(bytes) : "-", bytes},
          share_cell(ratio(traffic.writes, traffic.count)),
          share_cell(ratio(traffic.misses, traffic.lookups))};
}

Table key_table(const ServerView& server) {
  Table table{{"STATE", "REQ/S", "SHARE", "CPU", "BYTES/S", "WRITES", "MISSES", "KEY"}};
  std::set<Subject> listed;
  for (const KeyView& key : server.keys) {
    listed.emplace(Kind::key, key.name.id);
    const auto trend = std::ranges::find(server.trends, key.name, &Trend::key);
    table.rows.push_back({.name = name_text(key.name, Naming::real),
                          .cells = traffic_cells(key, cpu_cell(key.cpu_share, server)),
                          .advice = key.advice,
                          .traffic = &key,
                          .trend = trend == server.trends.end() ? nullptr : &*trend,
                          .spell = key.spell.get()});
  }
  // Findings that are no key, and keys that have left the ranking: someone who was paged for a
  // burst arrives after it.
  for (const SpellPtr& spell : server.spells) {
    if (!listed.insert(subject_of(*spell)).second) continue;
    TableRow& row = table.rows.emplace_back(
        TableRow{.name = spell->kind == Kind::key ? name_text(spell->name, Naming::real)
                                                  : subject_text(*spell, Naming::real),
                 .cells = traffic_cells(spell->traffic, share_cell(spell->rates[kCpu])),
                 .advice = spell->advice,
                 .traffic = &spell->traffic,
                 .spell = spell.get()});
    if (spell->end) std::fill(row.cells.begin() + 1, row.cells.end(), Cell{"-"});
  }
  for (TableRow& row : table.rows) show_state(row, server);
  return table;
}

bool is_finding(const ServerView& server, Kind kind, const std::string& name) {
  return std::ranges::any_of(server.findings, [&](const SpellPtr& finding) {
    return finding->kind == kind && finding->name.head == name;
  });
}

Table group_table(const ServerView& server, Tab tab) {
  static constexpr std::array kHeadings{"", "PATTERN", "CLIENT", "SLOT", "COMMAND"};
  const bool judged = tab == Tab::patterns || tab == Tab::slots;
  Table table{{"REQ/S", "SHARE", kHeadings.at(static_cast<std::size_t>(tab))}};
  if (judged) table.headings.insert(table.headings.begin(), "STATE");
  if (tab != Tab::slots) table.headings.insert(table.headings.end() - 1, "CPU");
  const auto add = [&](std::string name, double count, double share, double cpu_share, bool hot) {
    TableRow row{.name = std::move(name),
                 .cells = {rate_cell(ratio(count, server.seconds)), share_cell(share)},
                 .style = hot ? Style::hot : Style::plain,
                 .share = share,
                 .cpu_share = cpu_share};
    if (judged) row.cells.insert(row.cells.begin(), hot ? Cell{"HOT", 1} : Cell{});
    if (tab != Tab::slots) row.cells.push_back(cpu_cell(cpu_share, server));
    table.rows.push_back(std::move(row));
  };
  if (tab == Tab::patterns) {
    for (const PatternView& pattern : server.patterns)
      add(escape(pattern.pattern), pattern.count, pattern.share, pattern.cpu_share,
          is_finding(server, Kind::family, pattern.pattern));
  } else if (tab == Tab::slots) {
    for (const SlotView& slot : server.slots)
      add(std::to_string(slot.slot), slot.count, slot.share, 0,
          is_finding(server, Kind::slot, std::to_string(slot.slot)));
  } else {
    for (const Part& part : tab == Tab::clients ? server.clients : server.command_mix)
      add(escape(part.name), part.count, ratio(part.count, server.commands), part.cpu_share, false);
  }
  return table;
}

}  // namespace

Table make_table(const ServerView& server, Tab tab, const std::string& filter, Order order) {
  Table table = tab == Tab::keys ? key_table(server) : group_table(server, tab);
  std::erase_if(table.rows,
                [&](const TableRow& row) { return !strcasestr(row.name.c_str(), filter.c_str()); });
  const std::size_t column = order.column % table.headings.size();
  std::ranges::stable_sort(table.rows, [&](const TableRow& left, const TableRow& right) {
    return column < left.cells.size() ? left.cells[column].value > right.cells[column].value
                                      : left.name < right.name;
  });
  if (order.reversed) std::ranges::reverse(table.rows);
  return table;
}

Line heading_line(const Table& table, Order order, int width) {
  const Widths widths = share_out(table, width);
  const std::size_t sorted = order.column % table.headings.size();
  const auto heading = [&](std::size_t column) {
    const char* down = has_unicode() ? "▾" : "v";
    const char* up = has_unicode() ? "▴" : "^";
    return (column != sorted ? "" : order.reversed ? up : down) + table.headings[column];
  };
  std::string text;
  for (std::size_t column = 0; column < widths.cells; ++column)
    text += fmt::format("{:>{}}", heading(column), cell_width(table, column));
  text += "  " + fitted(heading(table.headings.size() - 1), widths.name);
  const int seconds = (widths.picture - 1) * seconds_per_column(widths.picture - 1);
  if (table.headings.back() == "KEY" && widths.picture > 0)
    text += fmt::format("{:>{}}", fmt::format("{} s", seconds), widths.picture);
  return {{text, Style::label}};
}

Line row_line(const Table& table, const TableRow& row, bool selected, int width) {
  const Widths widths = share_out(table, width);
  std::string text;
  for (std::size_t column = 0; column < widths.cells; ++column)
    text += fmt::format("{:>{}}", row.cells[column].text, cell_width(table, column));
  text += "  " + fitted(row.name, widths.name);
  const int room = std::max(widths.picture - 1, 0);
  const std::vector<float> bar(static_cast<std::size_t>(std::min(row.share, 1.0) * room), 1);
  const std::string picture =
      row.trend ? trend_picture(*row.trend, room) : sparkline(bar, static_cast<int>(bar.size()));
  return {{text, selected ? Style::selected : row.style},
          {" " + picture, row.style == Style::plain ? Style::label : row.style}};
}

}  // namespace hotkeyd::live

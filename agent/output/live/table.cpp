#include "output/live/table.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cstring>

#include "base/units.hpp"
#include "output/report/figures.hpp"

namespace hotkeyd::live {
namespace {

constexpr int kCellColumns = 8;
constexpr int kNameColumns = 18;  // cells give way, from the right, to keep this much

constexpr int kTrendSeconds = 20;  // a sparkline spans at least this

struct Widths {
  std::size_t cells;
  int name;
  int picture;
};

Widths share_out(int width, std::size_t cells) {
  cells = std::clamp<int>((width - kNameColumns) / kCellColumns, 2, cells);
  const int rest = width - static_cast<int>(cells) * kCellColumns - 2;
  const int picture = rest < kNameColumns + 8 ? 0 : std::min(rest / 4 + 1, 40);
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

Cell rate_cell(double rate) { return {format_count(rate), rate}; }

Cell share_cell(double share) { return {share > 0 ? format_percent(share) : "-", share}; }

TableRow key_row(const KeyView& key, const ServerView& server, std::optional<WallTime> cooled) {
  TableRow row{.name = key_text(key, Naming::real), .key = &key, .cooled = cooled};
  // Ranks lie far enough apart that a score never lifts a key into the next one.
  constexpr double kRank = 1e9;
  Cell state;
  if (key.verdict.heat == Heat::hot) {
    state = {"HOT", 3 * kRank + key.verdict.score};
    row.style = Style::hot;
  } else if (key.verdict.heat == Heat::rising) {
    state = {"rising", 2 * kRank + key.verdict.score};
    row.style = Style::warning;
  } else if (cooled) {
    state = {"cooled", kRank};
  }
  const double bytes = bytes_per_second(key, server);
  row.cells = {state,
               rate_cell(key.qps),
               share_cell(key.share),
               {format_bytes(bytes), bytes},
               share_cell(ratio(key.writes, key.count)),
               share_cell(ratio(key.misses, key.lookups))};
  const auto trend = std::ranges::find(server.trends, key.name, &Trend::key);
  if (trend != server.trends.end()) row.trend = &*trend;
  return row;
}

Table key_table(const ServerView& server) {
  Table table{{"STATE", "REQ/S", "SHARE", "BYTES/S", "WRITES", "MISSES", "KEY"}};
  const auto ended = [&](const KeyView& key) -> std::optional<WallTime> {
    for (const Spell& spell : server.spells) {
      if (spell.key.name == key.name && key.verdict.heat == Heat::normal) return spell.end;
    }
    return std::nullopt;
  };
  for (const KeyView& key : server.keys) table.rows.push_back(key_row(key, server, ended(key)));
  // Someone who was paged for a burst arrives after it, when the key has left the ranking.
  for (const Spell& spell : server.spells) {
    if (!spell.end || std::ranges::count(server.keys, spell.key.name, &KeyView::name)) continue;
    TableRow row = key_row(KeyView{.name = spell.key.name}, server, spell.end);
    std::fill(row.cells.begin() + 1, row.cells.end(), Cell{"-"});
    row.key = &spell.key;
    table.rows.push_back(std::move(row));
  }
  return table;
}

Table group_table(const ServerView& server, Tab tab) {
  static constexpr std::array kHeadings{"", "PATTERN", "CLIENT", "SLOT", "COMMAND"};
  const bool judged = tab == Tab::patterns || tab == Tab::slots;
  Table table{{"REQ/S", "SHARE", kHeadings.at(static_cast<std::size_t>(tab))}};
  if (judged) table.headings.insert(table.headings.begin(), "STATE");
  const auto add = [&](std::string name, double count, double share, bool hot) {
    TableRow row{std::move(name),
                 {rate_cell(ratio(count, server.seconds)), share_cell(share)},
                 hot ? Style::hot : Style::plain,
                 share};
    const char* state = tab == Tab::slots ? "HOT" : "HEAVY";
    if (judged) row.cells.insert(row.cells.begin(), hot ? Cell{state, 1} : Cell{});
    table.rows.push_back(std::move(row));
  };
  if (tab == Tab::patterns) {
    for (const PatternView& pattern : server.patterns)
      add(escape(pattern.pattern), pattern.count, pattern.share, pattern.dominant);
  } else if (tab == Tab::slots) {
    for (const SlotView& slot : server.slots)
      add(std::to_string(slot.slot), slot.count, slot.share, slot.hot);
  } else {
    for (const Part& part : tab == Tab::clients ? server.clients : server.command_mix)
      add(escape(part.name), part.count, ratio(part.count, server.commands), false);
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
  const Widths widths = share_out(width, table.headings.size() - 1);
  const std::size_t sorted = order.column % table.headings.size();
  const auto heading = [&](std::size_t column) {
    const char* down = has_unicode() ? "▾" : "v";
    const char* up = has_unicode() ? "▴" : "^";
    return (column != sorted ? "" : order.reversed ? up : down) + table.headings[column];
  };
  std::string text;
  for (std::size_t column = 0; column < widths.cells; ++column)
    text += fmt::format("{:>{}}", heading(column), kCellColumns);
  text += "  " + fitted(heading(table.headings.size() - 1), widths.name);
  const int seconds = (widths.picture - 1) * seconds_per_column(widths.picture - 1);
  if (table.headings.back() == "KEY" && widths.picture > 0)
    text += fmt::format("{:>{}}", fmt::format("{} s", seconds), widths.picture);
  return {{text, Style::label}};
}

Line row_line(const TableRow& row, bool selected, int width) {
  const Widths widths = share_out(width, row.cells.size());
  std::string text;
  for (std::size_t column = 0; column < widths.cells; ++column)
    text += fmt::format("{:>{}}", row.cells[column].text, kCellColumns);
  text += "  " + fitted(row.name, widths.name);
  const int room = std::max(widths.picture - 1, 0);
  const std::vector<float> bar(static_cast<std::size_t>(std::min(row.share, 1.0) * room), 1);
  const std::string picture =
      row.trend ? trend_picture(*row.trend, room) : sparkline(bar, static_cast<int>(bar.size()));
  return {{text, selected ? Style::selected : row.style},
          {" " + picture, row.style == Style::plain ? Style::label : row.style}};
}

}  // namespace hotkeyd::live

#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "model/snapshot.hpp"
#include "output/live/text.hpp"

// The rankings of one server, one for each tab.
namespace hotkeyd::live {

enum class Tab : std::uint8_t { keys, patterns, clients, slots, commands };
inline constexpr std::array kTabNames{"Keys", "Patterns", "Clients", "Slots", "Commands"};

struct Cell {
  std::string text;
  double value = 0;  // to sort by
};

// Points into the server's view.
struct TableRow {
  std::string name;  // escaped; unique in its table
  std::vector<Cell> cells;
  Style style = Style::plain;
  double share = 0;
  double cpu_share = 0;
  std::string_view advice;
  const Traffic* traffic = nullptr;
  const Trend* trend = nullptr;
  const Spell* spell = nullptr;
};

struct Table {
  std::vector<std::string> headings;  // of the cells, then of the name
  std::vector<TableRow> rows;
};

struct Order {
  std::size_t column = 0;  // the first puts the worst on top
  bool reversed = false;
};

// The rows whose name contains `filter`, ignoring the case of ASCII letters.
Table make_table(const ServerView& server, Tab tab, const std::string& filter, Order order);
Line heading_line(const Table& table, Order order, int width);
Line row_line(const Table& table, const TableRow& row, bool selected, int width);

}  // namespace hotkeyd::live

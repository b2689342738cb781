#include "output/live/view.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "output/live/panes.hpp"
#include "output/report/words.hpp"

namespace hotkeyd::live {
namespace {

constexpr Size kSmallest{30, 10};
constexpr int kDetailRows = 7;  // the pane grows beyond this only for long advice
constexpr int kFewestRows = 3;

int height_of(const Lines& lines) { return static_cast<int>(lines.size()); }

Line titled_rule(const TableRow& row, int width) {
  const int name_width = std::min(width_of(row.name), width - 6);
  return {{rule(2) + " ", Style::label},
          {fitted(row.name, name_width), Style::strong},
          {" " + rule(width - name_width - 4), Style::label}};
}

}  // namespace

const ServerView* View::server() const {
  if (!snapshot_) return nullptr;
  const auto found = std::ranges::find(snapshot_->servers, server_, &ServerView::server);
  return found == snapshot_->servers.end() ? nullptr : &*found;
}

Table View::table() const {
  return server() ? make_table(*server(), tab_, filter_, order_) : Table{};
}

int View::selected_index(const Table& table) const {
  const auto found = std::ranges::find(table.rows, selected_, &TableRow::name);
  return found == table.rows.end() ? 0 : static_cast<int>(found - table.rows.begin());
}

Line View::title_line(int width) const {
  std::string left = " hotkeyd";
  std::string right = paused_ ? "PAUSED " : "";
  if (const ServerView* shown = server()) {
    const std::vector<ServerView>& servers = snapshot_->servers;
    left += fmt::format("  {} {} (pid {})", shown->program, shown->server, shown->pid);
    const auto hot = std::ranges::count_if(
        servers, [](const ServerView& each) { return !each.findings.empty(); });
    if (servers.size() > 1) {
      right = fmt::format("{} of {} servers ({} hot)  {}",
                          server_chosen_ ? std::to_string(shown - servers.data() + 1) : "worst",
                          servers.size(), hot, right);
    }
  }
  if (snapshot_) right += clock_text(snapshot_->taken) + " ";
  return {{fitted(left, width - width_of(right) - 1) + " " + right, Style::bar}};
}

Line View::tab_line(int width) const {
  Line line;
  for (std::size_t tab = 0; tab < kTabNames.size(); ++tab) {
    line.push_back({fmt::format(" {} {} ", tab + 1, kTabNames.at(tab)),
                    static_cast<Tab>(tab) == tab_ ? Style::bar : Style::plain});
    width -= width_of(line.back().text);
  }
  const std::string span = fmt::format(" last {:.0f} s", server()->seconds);
  if (width > width_of(span)) line.push_back({rule(width - width_of(span)) + span, Style::label});
  return line;
}

Lines View::footer(Size size) const {
  Lines lines;
  if (std::chrono::steady_clock::now() < warning_expiry_) {
    lines = paragraph("Log", warning_, size.width - 4, Style::warning);
    if (lines.size() > 1) lines.front().push_back({" ...", Style::warning});
    lines.resize(1);
  }
  if (typing_ || !filter_.empty()) {
    lines.push_back(
        {{" Filter ", Style::bar},
         {" " + filter_ + (typing_ ? "_" : ""), Style::strong},
         {typing_ ? "   Enter keeps it, Esc clears it" : "   Esc clears it", Style::label}});
    return lines;
  }
  Line keys;
  for (const auto& [key, effect] : {std::pair{"q", "Quit"},
                                    {"?", "Help"},
                                    {"Enter", "Detail"},
                                    {"s", "Sort"},
                                    {"/", "Filter"},
                                    {"p", "Pause"},
                                    {"n", "Server"}}) {
    keys.push_back({fmt::format(" {} ", key), Style::bar});
    keys.push_back({fmt::format(" {} ", effect)});
  }
  lines.push_back(keys);
  return lines;
}

Lines View::body(Size size) {
  if (mode_ == Mode::help) return help_pane(size.width);
  const Table shown = table();
  if (shown.rows.empty()) {
    const std::string why =
        !filter_.empty()             ? "No ranked name matches the filter; --top ranks more names."
        : server()->saw_no_traffic() ? "Nothing to rank: no request has arrived."
        : server()->commands <= 0    ? "Nothing to rank: no request could be read; see Coverage."
        : tab_ == Tab::patterns      ? "No pattern: the keys in use do not form families."
                                     : "Nothing to rank: no request named a key; see Commands.";
    Lines lines(1);
    append(lines, paragraph("", why, size.width));
    return lines;
  }

  const int selected = selected_index(shown);
  const TableRow& row = shown.rows[selected];
  Lines detail{titled_rule(row, size.width)};
  append(detail,
         detail_pane(row, tab_, *server(), snapshot_->taken, size.width, mode_ == Mode::detail));
  if (mode_ == Mode::detail) return detail;

  const int room = size.height - 1;
  detail.resize(
      std::clamp(std::max(height_of(detail), kDetailRows + 1), 0, std::max(room - kFewestRows, 0)));
  if (detail.size() == 1) detail.clear();
  page_rows_ = std::max(room - height_of(detail), 1);
  const int rows = static_cast<int>(shown.rows.size());
  first_row_ = std::clamp(std::min(first_row_, rows - page_rows_),
                          std::max(selected - page_rows_ + 1, 0), selected);
  Lines lines{heading_line(shown, order_, size.width)};
  for (int index = first_row_; index < std::min(first_row_ + page_rows_, rows); ++index)
    lines.push_back(row_line(shown, shown.rows[index], index == selected, size.width));
  lines.resize(page_rows_ + 1);
  append(lines, detail);
  return lines;
}

Lines View::compose(Size size) {
  if (size.width < kSmallest.width || size.height < kSmallest.height) {
    return paragraph(
        "", fmt::format("Too small: needs {}x{}. q quits.", kSmallest.width, kSmallest.height),
        size.width);
  }
  const Lines bottom = footer(size);
  const int room = size.height - height_of(bottom);
  Lines lines{title_line(size.width)};
  if (const ServerView* shown = server()) {
    append(lines, summary_pane(*shown, size.width));
    lines.push_back(tab_line(size.width));
    append(lines, body({size.width, room - height_of(lines)}));
  } else if (mode_ == Mode::help) {
    append(lines, help_pane(size.width));
  } else {
    lines.emplace_back();
    append(lines, paragraph("", snapshot_ ? kNoServers : "Looking for servers.", size.width));
    if (snapshot_) append(lines, paragraph("", "One that starts will appear here.", size.width));
  }
  lines.resize(room);
  append(lines, bottom);
  return lines;
}

}  // namespace hotkeyd::live

#include "output/report/text_layout.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace hotkeyd {

std::string aligned(const std::vector<Row>& rows) {
  const Row& headings = rows.front();
  std::vector<std::string> lines(rows.size());
  for (std::size_t column = 0; column + 1 < headings.size(); ++column) {
    std::size_t width = 0;
    for (std::size_t row = 1; row < rows.size(); ++row) {
      width = std::max(width, rows[row][column].size());
    }
    if (width == 0) continue;
    width = std::max(width, headings[column].size());
    for (std::size_t row = 0; row < rows.size(); ++row) {
      lines[row] += fmt::format("  {:>{}}", rows[row][column], width);
    }
  }
  std::string text;
  for (std::size_t row = 0; row < rows.size(); ++row) {
    text += fmt::format("{}  {}\n", lines[row], rows[row].back());
  }
  return text;
}

std::string wrapped(std::string_view lead, std::string_view sentence) {
  const std::size_t room = kReportColumns - lead.size();
  std::string text(lead);
  while (sentence.size() > room) {
    const std::size_t space = sentence.rfind(' ', room);
    if (space == std::string_view::npos) break;
    text += fmt::format("{}\n{:{}}", sentence.substr(0, space), "", lead.size());
    sentence.remove_prefix(space + 1);
  }
  return fmt::format("{}{}\n", text, sentence);
}

}  // namespace hotkeyd

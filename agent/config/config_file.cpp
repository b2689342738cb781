#include "config/config_file.hpp"

#include <absl/strings/ascii.h>
#include <fmt/core.h>

#include <algorithm>
#include <cerrno>
#include <fstream>
#include <sstream>
#include <system_error>

#include "base/failure.hpp"
#include "config/option_table.hpp"
#include "config/text.hpp"
#include "names/key_name.hpp"

// CLI11's own reader cuts a value at a # inside quotes and does not know line numbers.
namespace hotkeyd::config {
namespace {

std::string read_text(const std::string& path) {
  constexpr std::streamsize kLargest = 1 << 20;
  std::string text(kLargest, '\0');
  std::ifstream file(path, std::ios::binary);
  if (!file.is_open() || file.read(text.data(), kLargest).bad()) {
    const std::string reason = std::generic_category().message(errno);
    throw UsageError(fmt::format("cannot read the configuration '{}': {}", escape(path), reason),
                     "give --config the path of a file that this user can read");
  }
  text.resize(static_cast<std::size_t>(file.gcount()));
  if (!file.eof() || text.find('\0') != std::string::npos) {
    throw UsageError(fmt::format("'{}' is not UTF-8 text of less than 1 MiB", escape(path)),
                     "check the path, or save the file as UTF-8");
  }
  constexpr std::string_view kByteOrderMark = "\xef\xbb\xbf";
  if (text.starts_with(kByteOrderMark)) text.erase(0, kByteOrderMark.size());
  // Lines pasted from a web page often have no-break spaces.
  constexpr std::string_view kNoBreakSpace = "\xc2\xa0";
  for (auto at = text.find(kNoBreakSpace); at != std::string::npos;
       at = text.find(kNoBreakSpace, at)) {
    text.replace(at, kNoBreakSpace.size(), "  ");
  }
  return text;
}

bool is_blank_or_comment(std::string text) {
  absl::StripAsciiWhitespace(&text);
  return text.empty() || text.front() == '#' || text.front() == ';';
}

std::string parse_name(std::string written, const std::string& place) {
  absl::StripAsciiWhitespace(&written);
  std::string name = absl::AsciiStrToLower(written);
  std::ranges::replace(name, '_', '-');
  if (find_option(name) != nullptr) return name;
  const auto nearest = nearest_option(name);
  throw UsageError(fmt::format("{}: unknown key {}", place, quote(written)),
                   nearest ? fmt::format("did you mean '{}'?", *nearest)
                           : "remove it, or see hotkeyd --help for the names");
}

std::string parse_value(std::string written, const std::string& place) {
  absl::StripAsciiWhitespace(&written);
  if (!written.starts_with('"') && !written.starts_with('\'')) {
    return std::string(absl::StripAsciiWhitespace(written.substr(0, written.find('#'))));
  }
  const std::size_t close = written.find(written.front(), 1);
  if (close == std::string_view::npos || !is_blank_or_comment(written.substr(close + 1))) {
    throw UsageError(
        fmt::format("{}: the value {} does not end at a closing quote", place, quote(written)),
        "put one pair of quotes around the whole value");
  }
  return written.substr(1, close - 1);
}

Assignment parse_line(const std::string& line, const std::string& place) {
  if (line.starts_with('[')) {
    throw UsageError(
        fmt::format("{}: the file has no sections, but here is {}", place, quote(line)),
        "remove this line");
  }
  const std::size_t equals = line.find('=');
  if (equals == std::string_view::npos) {
    throw UsageError(fmt::format("{}: no = in {}", place, quote(line)),
                     "write name = value, such as exact = true, or start a comment with #");
  }
  return {parse_name(line.substr(0, equals), place), parse_value(line.substr(equals + 1), place),
          place};
}

}  // namespace

std::vector<Assignment> read_config_file(const std::string& path) {
  std::istringstream lines(read_text(path));
  std::vector<Assignment> assignments;
  std::string line;
  for (int number = 1; std::getline(lines, line); ++number) {
    const std::string place = fmt::format("{}:{}", escape(path), number);
    absl::StripAsciiWhitespace(&line);
    // Otherwise a comment would swallow the rest of a file whose lines end in CR alone.
    if (line.find('\r') != std::string::npos) {
      throw UsageError(place + ": a carriage return inside the line",
                       "save the file with LF or CRLF line ends");
    }
    if (is_blank_or_comment(line)) continue;
    assignments.push_back(parse_line(line, place));
  }
  return assignments;
}

}  // namespace hotkeyd::config

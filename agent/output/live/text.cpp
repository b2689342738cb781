#include "output/live/text.hpp"

#include <fmt/core.h>
#include <langinfo.h>

#include <algorithm>
#include <array>
#include <climits>
#include <clocale>
#include <cmath>
#include <cstdlib>
#include <cwchar>

namespace hotkeyd::live {
namespace {

constexpr int kLabelColumns = 10;

// How many of the characters from `begin` on fit in `width` columns.
template <typename Iterator>
std::size_t count_fitting(const Iterator& begin, const Iterator& end, int width) {
  return std::find_if(begin, end, [&](wchar_t each) { return (width -= wcwidth(each)) < 0; }) -
         begin;
}

std::string narrow(const std::wstring& text) {
  std::string bytes(text.size() * MB_LEN_MAX, '\0');
  bytes.resize(std::wcstombs(bytes.data(), text.c_str(), bytes.size()));
  return bytes;
}

}  // namespace

void choose_locale() {
  // sudo and ssh often drop the locale, or name one that is not installed, on a terminal that
  // speaks UTF-8 all the same. Only LC_ALL is taken to mean that it does not.
  const char* chosen = std::setlocale(LC_CTYPE, "");
  const char* forced = std::getenv("LC_ALL");
  if (!chosen || (std::string_view(chosen) == "C" && !(forced && *forced)))
    std::setlocale(LC_CTYPE, "C.UTF-8");
}

bool has_unicode() { return std::string_view(nl_langinfo(CODESET)) == "UTF-8"; }

std::wstring showable(std::string_view text) {
  const bool unicode = has_unicode();
  std::wstring shown;
  while (!text.empty()) {
    wchar_t character = 0;
    std::mbstate_t state{};
    const std::size_t length = std::mbrtowc(&character, text.data(), text.size(), &state);
    if (length > 0 && length <= text.size() && (unicode || character < 0x80) &&
        wcwidth(character) >= 0) {
      shown += character;
      text.remove_prefix(length);
    } else {
      const std::string code = fmt::format("\\x{:02x}", static_cast<unsigned char>(text.front()));
      shown.append(code.begin(), code.end());
      text.remove_prefix(1);
    }
  }
  return shown;
}

int width_of(std::string_view text) {
  const std::wstring wide = showable(text);
  return wcswidth(wide.data(), wide.size());
}

std::string fitted(std::string_view text, int width) {
  if (width <= 0) return "";
  std::string result(text);
  if (width_of(text) > width) {
    const std::wstring wide = showable(text);
    const int tail_width = (width - 1) / 3;
    const std::size_t head = count_fitting(wide.begin(), wide.end(), width - 1 - tail_width);
    const std::size_t tail = count_fitting(wide.rbegin(), wide.rend(), tail_width);
    result = narrow(wide.substr(0, head)) + (has_unicode() ? "…" : "~") +
             narrow(wide.substr(wide.size() - tail));
  }
  return result.append(width - width_of(result), ' ');
}

Lines paragraph(std::string_view label, std::string_view text, int width, Style style) {
  const int indent = label.empty() ? 1 : kLabelColumns;
  const std::wstring wide = showable(text);
  Lines lines;
  for (std::wstring_view rest = wide; !rest.empty(); label = "") {
    std::size_t length =
        std::max<std::size_t>(count_fitting(rest.begin(), rest.end(), width - indent), 1);
    const std::size_t space = rest.rfind(L' ', length);
    const bool at_space = length < rest.size() && space != std::wstring_view::npos && space > 0;
    if (at_space) length = space;
    lines.push_back({{fmt::format(" {:{}}", label, indent).substr(0, indent), Style::label},
                     {narrow(std::wstring(rest.substr(0, length))), style}});
    rest.remove_prefix(length + (at_space ? 1 : 0));
  }
  return lines;
}

std::string rule(int width) {
  std::string text;
  for (int column = 0; column < width; ++column) text += has_unicode() ? "─" : "-";
  return text;
}

std::string sparkline(std::span<const float> values, int width) {
  // Without the full block, so that the lines of neighbouring rows stay apart.
  static constexpr std::array kBlocks{" ", "▁", "▂", "▃", "▄", "▅", "▆", "▇"};
  static constexpr std::array kAscii{" ", "_", ".", ":", "-", "=", "*", "#"};
  if (width <= 0) return "";
  values = values.last(std::min<std::size_t>(values.size(), width));
  std::string text(width - values.size(), ' ');
  const float peak = values.empty() ? 0 : std::ranges::max(values);
  for (const float value : values) {
    const long level = value > 0 ? std::max(std::lround(value / peak * 7), 1L) : 0;
    text += (has_unicode() ? kBlocks : kAscii).at(level);
  }
  return text;
}

}  // namespace hotkeyd::live

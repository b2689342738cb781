#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

// Styled text, measured in terminal columns. All of it is UTF-8 and already escaped.
namespace hotkeyd::live {

enum class Style : std::uint8_t { plain, strong, label, good, warning, hot, bar, selected };

struct Span {
  std::string text;
  Style style = Style::plain;
};
using Line = std::vector<Span>;
using Lines = std::vector<Line>;

struct Size {
  int width = 0;
  int height = 0;
  bool operator==(const Size&) const = default;
};

// Sets the process's character type. Call it before anything else here.
void choose_locale();
bool has_unicode();

// What the locale cannot show becomes \xhh, as any unprintable byte of a name does.
std::wstring showable(std::string_view text);
int width_of(std::string_view text);
// Padded or cut to exactly `width`. A cut takes the middle, since names differ at both ends.
std::string fitted(std::string_view text, int width);
// `text` broken at spaces, in a column to the right of `label`.
Lines paragraph(std::string_view label, std::string_view text, int width,
                Style style = Style::plain);
// A horizontal rule of `width` columns.
std::string rule(int width);
// The last `width` values, scaled from zero to their peak.
std::string sparkline(std::span<const float> values, int width);

inline void append(Lines& lines, const Lines& more) {
  lines.insert(lines.end(), more.begin(), more.end());
}

}  // namespace hotkeyd::live

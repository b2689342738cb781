#pragma once

#include <array>
#include <cstdint>
#include <string_view>

// Classes of bytes, independent of the locale and one load to test.
namespace hotkeyd::characters {

inline constexpr unsigned kLower = 1;
inline constexpr unsigned kUpper = 2;
inline constexpr unsigned kDigit = 4;
inline constexpr unsigned kHex = 8;
inline constexpr unsigned kJoiner = 16;  // parts words, but is also a digit of some base64
inline constexpr unsigned kDotted = 32;  // of a domain name or a JWT
inline constexpr unsigned kMailbox = 64;
inline constexpr unsigned kLetter = kLower | kUpper;
inline constexpr unsigned kAlphanumeric = kLetter | kDigit;
inline constexpr unsigned kToken = kAlphanumeric | kJoiner;

inline constexpr auto kClasses = [] {
  std::array<std::uint8_t, 256> classes{};
  const auto add = [&](std::string_view members, unsigned bits) {
    for (const char member : members) classes[static_cast<unsigned char>(member)] |= bits;
  };
  add("abcdefghijklmnopqrstuvwxyz", kLower | kDotted | kMailbox);
  add("ABCDEFGHIJKLMNOPQRSTUVWXYZ", kUpper | kDotted | kMailbox);
  add("0123456789", kDigit | kHex | kDotted | kMailbox);
  add("abcdefABCDEF", kHex);
  add("-_+/%", kJoiner);
  add("-_.", kDotted | kMailbox);
  add("+%'", kMailbox);
  for (unsigned byte = 0x80; byte < classes.size(); ++byte) classes[byte] = kDotted | kMailbox;
  return classes;
}();

constexpr bool is(char byte, unsigned classes) {
  return (kClasses[static_cast<unsigned char>(byte)] & classes) != 0;
}

// The end of the stretch of `classes` that starts at `from`.
constexpr std::size_t skip(std::string_view text, std::size_t from, unsigned classes) {
  while (from < text.size() && is(text[from], classes)) ++from;
  return from;
}

// The start of the stretch of `classes` that ends at `from`.
constexpr std::size_t skip_back(std::string_view text, std::size_t from, unsigned classes) {
  while (from > 0 && is(text[from - 1], classes)) --from;
  return from;
}

}  // namespace hotkeyd::characters

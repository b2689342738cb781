#include "config/text.hpp"

#include "names/key_name.hpp"

namespace hotkeyd::config {

std::string_view trim(std::string_view text) {
  constexpr std::string_view kBlanks = " \t\r";
  const std::size_t begin = text.find_first_not_of(kBlanks);
  if (begin == std::string_view::npos) return {};
  return text.substr(begin, text.find_last_not_of(kBlanks) + 1 - begin);
}

std::string lower_case(std::string_view text) {
  std::string lower(text);
  for (char& byte : lower) {
    if (byte >= 'A' && byte <= 'Z') byte = static_cast<char>(byte - 'A' + 'a');
  }
  return lower;
}

std::string quote(std::string_view text) {
  constexpr std::size_t kLongest = 60;
  // A misplaced URL may hold a password.
  if (const std::size_t url = text.substr(0, kLongest).find("://"); url != std::string_view::npos)
    return "'" + escape(text.substr(0, url)) + "://...'";
  return "'" + escape(text.substr(0, kLongest)) + (text.size() > kLongest ? "...'" : "'");
}

}  // namespace hotkeyd::config

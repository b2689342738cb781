#include "config/text.hpp"

#include "names/key_name.hpp"

namespace hotkeyd::config {

std::string quote(std::string_view text) {
  constexpr std::size_t kLongest = 60;
  // A misplaced URL may hold a password.
  if (const std::size_t url = text.substr(0, kLongest).find("://"); url != std::string_view::npos)
    return "'" + escape(text.substr(0, url)) + "://...'";
  return "'" + escape(text.substr(0, kLongest)) + (text.size() > kLongest ? "...'" : "'");
}

}  // namespace hotkeyd::config

#include "config/feed_options.hpp"

#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <absl/strings/numbers.h>
#include <fmt/core.h>

#include <algorithm>
#include <boost/url/parse.hpp>
#include <cerrno>
#include <cstdlib>
#include <fstream>
#include <system_error>

#include "base/failure.hpp"

namespace hotkeyd::config {
namespace {

constexpr const char* kGivePassword =
    "put the password in --publish-password-file or HOTKEYD_PUBLISH_PASSWORD";

std::string read_password(const Assignment& given) {
  constexpr std::streamsize kLargest = 4096;
  std::string text(kLargest, '\0');
  std::ifstream file(given.value, std::ios::binary);
  // Not even the path is shown, in case the password itself was given in its place.
  if (!file.is_open() || file.read(text.data(), kLargest).bad()) {
    const std::string reason = std::generic_category().message(errno);
    throw UsageError(fmt::format("{} cannot be read: {}", given.label(), reason),
                     "give the path of a file that this user can read");
  }
  text.resize(static_cast<std::size_t>(file.gcount()));
  text.erase(text.find_last_not_of("\r\n") + 1);
  if (!file.eof() || text.empty() || text.find('\n') != std::string::npos) {
    throw UsageError(given.label() + " does not hold one line of less than 4 KiB",
                     "put the password, and nothing else, in that file");
  }
  return text;
}

// Looks at the bare text, since a password with a space or a slash in it makes no valid URL.
bool holds_password(const std::string& text) {
  const std::size_t scheme_end = text.find("://");
  const bool before_host = scheme_end != std::string::npos &&
                           text.find('@', text.find(':', scheme_end + 1)) != std::string::npos;
  return before_host || absl::StrContains(text, "?password=") ||
         absl::StrContains(text, "&password=");
}

bool is_host_character(char character) {
  return absl::ascii_isalnum(character) || absl::StrContains("_.-:", character);
}

bool has_redis_form(const boost::urls::url_view& url) {
  const std::string host = url.host_address();
  return absl::EqualsIgnoreCase(std::string(url.scheme()), "redis") && !host.empty() &&
         std::ranges::all_of(host, is_host_character) &&
         !(url.has_userinfo() && url.user().empty()) && !url.has_query() && !url.has_fragment();
}

[[noreturn]] void refuse_url(const Assignment& given) {
  throw UsageError(given.label() + " is not a Redis URL",
                   "write redis://[USER@]HOST[:PORT][/DB], such as redis://10.0.0.5:6379/0");
}

int to_number(const std::string& digits, const Assignment& given) {
  int number = 0;
  if (!std::ranges::all_of(digits, absl::ascii_isdigit) || !absl::SimpleAtoi(digits, &number))
    refuse_url(given);
  return number;
}

}  // namespace

FeedAddress to_feed_address(const Assignment& given) {
  if (holds_password(given.value))
    throw UsageError(given.label() + " holds a password, which other users could read",
                     kGivePassword);
  if (absl::StartsWithIgnoreCase(given.value, "rediss:"))
    throw UsageError(given.label() + " cannot use TLS",
                     "give a redis:// port, or that of a local TLS tunnel");
  // Boost 1.81 refuses a name that begins with a whole IPv4 address, such as 10.0.0.5.example.
  const auto url = boost::urls::parse_uri(given.value);
  if (!url || !has_redis_form(*url)) refuse_url(given);
  FeedAddress address{.host = url->host_address(), .user = url->user()};
  if (url->has_port()) {
    const int port = to_number(url->port(), given);
    if (port < 1 || port > UINT16_MAX)
      throw UsageError(given.label() + " has an impossible port", "give one from 1 to 65535");
    address.port = static_cast<std::uint16_t>(port);
  }
  if (const std::string path = url->path(); path.size() > 1)
    address.database = to_number(path.substr(1), given);
  return address;
}

void read_feed_password(FeedAddress& address, const Assignment* file) {
  if (file != nullptr)
    address.password = read_password(*file);
  else if (const char* password = std::getenv("HOTKEYD_PUBLISH_PASSWORD"))
    address.password = password;
  if (!address.user.empty() && address.password.empty())
    throw UsageError("--publish names a user, but there is no password", kGivePassword);
}

}  // namespace hotkeyd::config

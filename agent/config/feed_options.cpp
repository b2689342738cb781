#include "config/feed_options.hpp"

#include <fmt/core.h>

#include <cerrno>
#include <cstdlib>
#include <fstream>
#include <regex>
#include <system_error>

#include "base/failure.hpp"
#include "config/text.hpp"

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

}  // namespace

FeedAddress to_feed_address(const Assignment& given) {
  constexpr std::size_t kLongest = 1024;
  const std::string url = given.value.substr(0, kLongest);
  if (std::regex_search(url, std::regex("://.*:.*@|[?&]password=")))
    throw UsageError(given.label() + " holds a password, which other users could read",
                     kGivePassword);
  if (lower_case(url).starts_with("rediss:"))
    throw UsageError(given.label() + " cannot use TLS",
                     "give a redis:// port, or that of a local TLS tunnel");
  const std::regex form(
      R"(redis://(?:([^@/:\s]+)@)?(?:([\w.-]+)|\[([\da-f:.]+)\])(?::(\d{1,5}))?(?:/(\d{1,9})?)?)",
      std::regex::icase);
  std::smatch parts;
  if (url != given.value || !std::regex_match(url, parts, form))
    throw UsageError(given.label() + " is not a Redis URL",
                     "write redis://[USER@]HOST[:PORT][/DB], such as redis://10.0.0.5:6379/0");
  FeedAddress address{.host = parts[2].str() + parts[3].str(), .user = parts[1]};
  if (parts[4].matched) {
    const int port = std::stoi(parts[4]);
    if (port < 1 || port > UINT16_MAX)
      throw UsageError(given.label() + " has an impossible port", "give one from 1 to 65535");
    address.port = static_cast<std::uint16_t>(port);
  }
  if (parts[5].matched) address.database = std::stoi(parts[5]);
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

#include "config/values.hpp"

#include <absl/strings/ascii.h>
#include <arpa/inet.h>
#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <ctime>
#include <optional>
#include <sstream>

#include "base/failure.hpp"
#include "config/text.hpp"
#include "names/key_name.hpp"

namespace hotkeyd::config {
namespace {

[[noreturn]] void refuse(const Assignment& given, std::string_view wanted) {
  throw UsageError(fmt::format("{} cannot be {}", given.label(), quote(given.value)),
                   fmt::format("give {}", wanted));
}

template <typename Number>
std::optional<Number> parse_number(std::string_view text) {
  Number number{};
  const auto [end, error] = std::from_chars(text.begin(), text.end(), number);
  if (error != std::errc() || end != text.end()) return std::nullopt;
  return number;
}

struct Unit {
  std::string_view suffix;
  double factor;
};

// By the first of `units` that ends `text`. NaN, which is within no bounds, if it is no quantity.
double parse_quantity(std::string_view text, std::initializer_list<Unit> units) {
  for (const auto& [suffix, factor] : units) {
    if (!text.ends_with(suffix)) continue;
    text.remove_suffix(suffix.size());
    std::string number(text);
    absl::StripAsciiWhitespace(&number);
    return parse_number<double>(number).value_or(NAN) * factor;
  }
  return NAN;
}

double parse_milliseconds(std::string_view text) {
  return parse_quantity(text, {{"ms", 1}, {"s", 1e3}, {"m", 60e3}, {"h", 3600e3}, {"d", 86400e3}});
}

double parse_bytes(std::string_view text) {
  return parse_quantity(text, {{"kib", 0x1p10},
                               {"mib", 0x1p20},
                               {"gib", 0x1p30},
                               {"kb", 1e3},
                               {"mb", 1e6},
                               {"gb", 1e9},
                               {"b", 1},
                               {"", 1}});
}

// In local time, unless it ends in Z or an offset.
std::optional<std::time_t> parse_date(std::string text) {
  std::ranges::replace(text, 'T', ' ');
  if (const std::size_t dot = text.find('.'); dot != std::string::npos) {
    text.erase(dot, text.find_first_not_of("0123456789", dot + 1) - dot);
  }
  for (const std::string_view format : {"%F", "%F %R", "%F %T", "%F %R %z", "%F %T %z"}) {
    std::tm parts{.tm_isdst = -1};
    const char* rest = strptime(text.c_str(), std::string(format).c_str(), &parts);
    if (rest == nullptr || *rest != '\0') continue;
    const std::tm written = parts;
    const std::time_t time =
        format.ends_with('z') ? timegm(&parts) - written.tm_gmtoff : std::mktime(&parts);
    // Both calls turn 30 February into a day of March.
    if (parts.tm_mday == written.tm_mday && written.tm_year >= 70 && written.tm_year < 300)
      return time;
  }
  return std::nullopt;
}

bool is_address(int family, const std::string& host) {
  in6_addr address{};
  return inet_pton(family, host.c_str(), &address) == 1;
}

}  // namespace

bool to_flag(const Assignment& given) {
  return to_choice(given, {"true", "false", "yes", "no", "on", "off", "1", "0"}) % 2 == 0;
}

std::uint32_t to_whole_number(const Assignment& given, std::uint32_t least, std::uint32_t most) {
  const auto number = parse_number<std::uint32_t>(given.value);
  if (!number || *number < least || *number > most) {
    refuse(given, fmt::format("a whole number from {} to {}", least, most));
  }
  return *number;
}

double to_positive_number(const Assignment& given) {
  const auto number = parse_number<double>(given.value);
  if (!number || !std::isfinite(*number) || *number <= 0) {
    refuse(given, "a number above 0, such as 2500 or 2.5");
  }
  return *number;
}

double to_weight(const Assignment& given) {
  const double weight = parse_number<double>(given.value).value_or(NAN);
  if (weight >= 0 && weight <= 1000) return weight;
  refuse(given, "a number from 0 to 1000, such as 0.3");
}

double to_share(const Assignment& given) {
  const double share = parse_number<double>(given.value).value_or(NAN);
  if (share > 0 && share <= 1) return share;
  refuse(given, "a share above 0 and up to 1, such as 0.15 for 15%");
}

double to_bytes(const Assignment& given) {
  std::string text = absl::AsciiStrToLower(given.value);
  if (text.ends_with("/s")) text.resize(text.size() - 2);
  const double bytes = parse_bytes(text);
  if (bytes >= 1 && std::isfinite(bytes)) return bytes;
  refuse(given, "bytes a second, from 1 up, such as 500kB, 10MB or 1GiB");
}

double to_file_size(const Assignment& given) {
  const double bytes = parse_bytes(absl::AsciiStrToLower(given.value));
  if (bytes >= 100e3 && bytes <= 100e9) return bytes;
  refuse(given, "a size from 100kB to 100GB, such as 20MB");
}

std::string to_path(const Assignment& given) {
  if (given.value.empty()) refuse(given, "a path");
  return given.value;
}

std::string to_pattern_rule(const Assignment& given) {
  if (given.value.empty() || given.value.size() > KeyName::kWholeBytes) {
    refuse(given, fmt::format("a shell pattern of 1 to {} bytes, such as 'user:*:cart'",
                              KeyName::kWholeBytes));
  }
  return given.value;
}

std::vector<int> to_pids(const Assignment& given) {
  constexpr int kLargestPid = 1 << 22;  // PID_MAX_LIMIT
  constexpr std::string_view kWanted = "a process ID, as `pidof redis-server` prints it";
  std::string list = given.value;
  std::ranges::replace(list, ',', ' ');
  std::istringstream words(list);
  std::vector<int> pids;
  for (std::string word; words >> word;) {
    const auto pid = parse_number<int>(word);
    if (!pid || *pid < 1 || *pid > kLargestPid) refuse(given, kWanted);
    pids.push_back(*pid);
  }
  if (pids.empty()) refuse(given, kWanted);
  return pids;
}

ListenAddress to_listen_address(const Assignment& given) {
  constexpr std::string_view kWanted =
      "a numeric ADDR:PORT with a port from 1 to 65535, such as 127.0.0.1:9379, [::1]:9379 or, "
      "for every interface, 0.0.0.0:9379";
  ListenAddress address;  // a bare port stays on loopback
  std::string_view port = given.value;
  if (const std::size_t colon = port.rfind(':'); colon != std::string_view::npos) {
    const std::string host = absl::AsciiStrToLower(std::string(port.substr(0, colon)));
    const bool bracketed = host.starts_with('[') && host.ends_with(']');
    if (host != "localhost") address.host = bracketed ? host.substr(1, host.size() - 2) : host;
    if (!is_address(bracketed ? AF_INET6 : AF_INET, address.host)) refuse(given, kWanted);
    port.remove_prefix(colon + 1);
  }
  address.port = parse_number<std::uint16_t>(port).value_or(0);
  if (address.port == 0) refuse(given, kWanted);
  return address;
}

std::chrono::milliseconds to_duration(const Assignment& given, std::string_view least,
                                      std::string_view most) {
  const double milliseconds = parse_milliseconds(absl::AsciiStrToLower(given.value));
  if (milliseconds >= parse_milliseconds(least) && milliseconds <= parse_milliseconds(most)) {
    return std::chrono::milliseconds(std::llround(milliseconds));
  }
  refuse(given, fmt::format("a time from {} to {} with its unit (ms, s, m, h or d), such as 10s",
                            least, most));
}

std::chrono::milliseconds to_time_back(const Assignment& given) {
  const double milliseconds = parse_milliseconds(absl::AsciiStrToLower(given.value));
  if (milliseconds >= 0 && milliseconds <= parse_milliseconds("36500d")) {
    return std::chrono::milliseconds(std::llround(milliseconds));
  }
  if (const auto date = parse_date(given.value)) {
    using Clock = std::chrono::system_clock;
    return std::chrono::floor<std::chrono::milliseconds>(Clock::now() - Clock::from_time_t(*date));
  }
  refuse(given, "a time back from now, such as 2h or 7d, or a date, such as '2026-03-01 02:15'");
}

std::size_t to_choice(const Assignment& given, std::initializer_list<std::string_view> words) {
  const auto* found = std::ranges::find(words, absl::AsciiStrToLower(given.value));
  if (found == words.end()) refuse(given, fmt::format("one of {}", fmt::join(words, ", ")));
  return static_cast<std::size_t>(found - words.begin());
}

}  // namespace hotkeyd::config

#include "config/option_table.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <numeric>
#include <utility>

#include "base/failure.hpp"
#include "config/feed_options.hpp"
#include "config/values.hpp"

namespace hotkeyd::config {
namespace {

constexpr const char* kRun = "What to watch";
constexpr const char* kOutput = "Output";
constexpr const char* kHistory = "History";
constexpr const char* kCounting = "Counting";
constexpr const char* kDetection = "When a key is hot";

Option flag(const char* group, const char* name, const char* help, bool Settings::* field) {
  return {group, name, "", help, [field](Settings& settings, const Assignment& given) {
            settings.*field = to_flag(given);
          }};
}

Option threshold(const char* name, const char* help, double Thresholds::* field,
                 double (*convert)(const Assignment&) = to_positive_number) {
  return {kDetection, name, "X", fmt::format("{} (default {})", help, Thresholds{}.*field),
          [field, convert](Settings& settings, const Assignment& given) {
            settings.thresholds.*field = convert(given);
          }};
}

void add_pattern_rule(Settings& settings, const Assignment& given) {
  constexpr std::size_t kMostRules = 32;  // each is tried on every sampled key
  std::vector<std::string>& rules = settings.pattern_rules;
  std::string rule = to_pattern_rule(given);
  if (std::ranges::count(rules, rule) != 0) return;
  if (rules.size() == kMostRules) {
    throw UsageError(fmt::format("{} is given more than {} times", given.label(), kMostRules),
                     "keep only the rules for families that are not learnt well");
  }
  rules.push_back(std::move(rule));
}

void add_pids(Settings& settings, const Assignment& given) {
  for (const int pid : to_pids(given)) {
    if (std::ranges::count(settings.pids, pid) == 0) settings.pids.push_back(pid);
  }
}

std::size_t edit_distance(std::string_view from, std::string_view to) {
  std::vector<std::size_t> row(to.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : from) {
    std::size_t diagonal = row[0]++;
    for (std::size_t column = 1; column < row.size(); ++column) {
      const std::size_t replaced = diagonal + (letter == to[column - 1] ? 0 : 1);
      diagonal =
          std::exchange(row[column], std::min({replaced, row[column] + 1, row[column - 1] + 1}));
    }
  }
  return row.back();
}

}  // namespace

const std::vector<Option>& option_table() {
  static const std::vector<Option> kTable{
      {kRun, "pid", "N", "Watch only this process; repeatable", add_pids, true, true},
      {kRun, "port", "N", "Watch only servers on this port; repeatable",
       [](auto& settings, auto& given) {
         settings.ports.push_back(to_whole_number(given, 1, 65535));
       },
       true, true},
      flag(kRun, "tls", "Also read TLS connections, with uprobes on the server's libssl",
           &Settings::tls),
      {kRun, "duration", "T", "Run this long, print one report and exit",
       [](auto& settings, auto& given) { settings.duration = to_duration(given, "1ms", "365d"); }},

      flag(kOutput, "json", "Print the report of --duration as JSON", &Settings::json),
      {kOutput, "html", "FILE", "Also write the report of --duration as one web page",
       [](auto& settings, auto& given) { settings.html = to_path(given); }},
      {kOutput, "listen", "ADDR:PORT", "Serve HTTP here (default 127.0.0.1:9379)",
       [](auto& settings, auto& given) { settings.listen = to_listen_address(given); }},
      flag(kOutput, "web", "Off loopback, serve more than /metrics and /healthz", &Settings::web),
      {kOutput, "top", "N", "Rows in each ranking, up to 1000 (default 20)",
       [](auto& settings, auto& given) { settings.top = to_whole_number(given, 1, 1000); }},
      flag(kOutput, "reveal-keys", "Do not mask tokens and e-mail addresses in names",
           &Settings::reveal_keys),
      {kOutput, "publish", "URL", "Keep a feed at redis://[USER@]HOST[:PORT][/DB]",
       [](auto& settings, auto& given) { settings.feed = to_feed_address(given); }},
      // Read once the options are merged, and only by a run that publishes.
      {kOutput, "publish-password-file", "FILE", "Or set HOTKEYD_PUBLISH_PASSWORD",
       [](auto&, auto& given) { to_path(given); }},
      {kOutput, "log-level", "LEVEL", "debug, info (default), warning or error",
       [](auto& settings, auto& given) {
         settings.log_level =
             static_cast<log::Level>(to_choice(given, {"debug", "info", "warning", "error"}));
       }},

      {kHistory, "state-dir", "DIR", "Keep hot spells here (default /var/lib/hotkeyd)",
       [](auto& settings, auto& given) { settings.history.directory = to_path(given); }},
      {kHistory, "history-age", "T", "Forget spells after this long (default 30d)",
       [](auto& settings, auto& given) {
         settings.history.age = to_duration(given, "1s", "3650d");
       }},
      {kHistory, "history-size", "SIZE", "Forget the oldest above this size (default 100MB)",
       [](auto& settings, auto& given) { settings.history.bytes = to_file_size(given); }},

      {kCounting, "window", "T", "The sliding window, 1s to 1h (default 10s)",
       [](auto& settings, auto& given) { settings.window = to_duration(given, "1s", "1h"); }},
      flag(kCounting, "exact", "Count every request; costs the server more CPU", &Settings::exact),
      {kCounting, "sample-every", "N", "Sample 1 in N, instead of following the load",
       [](auto& settings, auto& given) {
         settings.sample_every = to_whole_number(given, 1, 65536);
       }},
      {kCounting, "hook", "KIND", "Kernel hook: auto (default), socket or syscall",
       [](auto& settings, auto& given) {
         settings.hook = static_cast<Hook>(to_choice(given, {"auto", "socket", "syscall"}));
       }},
      {kCounting, "max-cpu", "SHARE",
       "The agent's budget, of a core (default 0.05, more with each server)",
       [](auto& settings, auto& given) { settings.max_cpu = to_share(given); }},
      {kCounting, "max-memory", "SIZE", "The agent's budget (default 96MB, more with each server)",
       [](auto& settings, auto& given) { settings.max_memory = to_bytes(given); }},
      {kCounting, "pattern", "GLOB", "Count matching keys as one pattern; repeatable",
       add_pattern_rule, true},

      threshold("hot-rate", "Requests/s, if it is an outlier", &Thresholds::rate),
      threshold("hot-rate-alone", "Requests/s, outlier or not", &Thresholds::rate_alone),
      threshold("outlier-ratio", "Outlier: times the busy keys' median",
                &Thresholds::outlier_ratio),
      threshold("outlier-spread", "Outlier: deviations above that median",
                &Thresholds::outlier_spread),
      {kDetection, "hot-bandwidth", "SIZE", "Bytes/s, in and out together (default 10MB)",
       [](auto& settings, auto& given) { settings.thresholds.bandwidth = to_bytes(given); }},
      threshold("busy-rate", "Requests/s from which misses and surges count",
                &Thresholds::busy_rate),
      threshold("miss-ratio", "Share of a busy key's reads that miss", &Thresholds::miss_ratio,
                to_share),
      threshold("surge-ratio", "Times a busy key's usual share", &Thresholds::surge_ratio),
      threshold("hot-cpu", "Share of a core that one cause takes", &Thresholds::cpu, to_share),
      {kDetection, "stall", "T", "One command holds the server this long (default 250ms)",
       [](auto& settings, auto& given) {
         settings.thresholds.stall_seconds =
             std::chrono::duration<double>(to_duration(given, "50ms", "1h")).count();
       }},
      threshold("dominant-share", "Share at which a pattern dominates", &Thresholds::dominant_share,
                to_share),
      threshold("count-weight", "Of the count, in the score", &Thresholds::count_weight, to_weight),
      threshold("rate-weight", "Of the rate, in the score", &Thresholds::rate_weight, to_weight),
      threshold("miss-weight", "Of the miss ratio, in the score", &Thresholds::miss_weight,
                to_weight),
  };
  return kTable;
}

const Option* find_option(std::string_view name) {
  const auto found = std::ranges::find(option_table(), name, &Option::name);
  return found == option_table().end() ? nullptr : &*found;
}

std::optional<std::string> nearest_option(std::string_view mistyped,
                                          std::vector<std::string> others) {
  for (const Option& option : option_table()) others.push_back(option.name);
  const auto distance = [&](const std::string& name) {
    const std::size_t edits = edit_distance(mistyped, name);
    // A piece of a name, such as `reveal`, is as near as two slips.
    const bool piece = mistyped.size() >= 3 && name.find(mistyped) != std::string::npos;
    return piece ? std::min<std::size_t>(edits, 2) : edits;
  };
  std::string nearest = std::ranges::min(others, {}, distance);
  if (distance(nearest) > std::max<std::size_t>(2, mistyped.size() / 3)) return std::nullopt;
  return nearest;
}

}  // namespace hotkeyd::config

#include "model/log.hpp"

#include <spdlog/logger.h>
#include <spdlog/sinks/stdout_sinks.h>

#include <array>
#include <csignal>
#include <memory>
#include <mutex>

#include "model/rate_limit.hpp"

namespace hotkeyd::log {
namespace {

spdlog::level::level_enum to_spdlog(Level level) {
  constexpr std::array kLevels{spdlog::level::debug, spdlog::level::info, spdlog::level::warn,
                               spdlog::level::err};
  return kLevels.at(static_cast<std::size_t>(level));
}

spdlog::logger& logger() {
  static spdlog::logger instance = [] {
    // The log's reader may go away, as when journald restarts. That must not end the agent.
    static_cast<void>(std::signal(SIGPIPE, SIG_IGN));
    spdlog::logger made("hotkeyd", std::make_shared<spdlog::sinks::stderr_sink_mt>());
    made.set_pattern("%Y-%m-%dT%H:%M:%S.%eZ %l: %v", spdlog::pattern_time_type::utc);
    return made;
  }();
  return instance;
}

}  // namespace

void set_level(Level level) { logger().set_level(to_spdlog(level)); }

void write(Level level, std::string_view line) {
  static std::mutex mutex;
  static std::array<RateLimit, 4> limits;  // one a level, so that chatter cannot crowd out errors
  const auto spdlog_level = to_spdlog(level);
  if (!logger().should_log(spdlog_level)) return;
  if (level != Level::debug) {
    const std::scoped_lock lock(mutex);
    const auto dropped =
        limits.at(static_cast<std::size_t>(level)).admit(std::chrono::steady_clock::now());
    if (!dropped) return;
    if (*dropped > 0)
      logger().log(spdlog_level, "left out {} lines, as they came too fast", *dropped);
  }
  logger().log(spdlog_level, spdlog::string_view_t(line.data(), line.size()));
}

}  // namespace hotkeyd::log

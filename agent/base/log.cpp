#include "base/log.hpp"

#include <spdlog/logger.h>
#include <spdlog/sinks/base_sink.h>

#include <algorithm>
#include <array>
#include <csignal>
#include <cstdio>
#include <memory>
#include <mutex>

#include "base/log_diversion.hpp"
#include "base/rate_limit.hpp"

namespace hotkeyd::log {
namespace {

constexpr std::array kLevels{spdlog::level::debug, spdlog::level::info, spdlog::level::warn,
                             spdlog::level::err};

spdlog::level::level_enum to_spdlog(Level level) {
  return kLevels.at(static_cast<std::size_t>(level));
}

// Standard error, unless something that draws there has asked for the lines.
class Sink : public spdlog::sinks::base_sink<std::mutex> {
 public:
  void divert(std::function<void(Entry)> taker) {
    const std::scoped_lock lock(mutex_);
    taker_ = std::move(taker);
  }

 private:
  void sink_it_(const spdlog::details::log_msg& message) override {
    spdlog::memory_buf_t line;
    formatter_->format(message, line);
    if (taker_) {
      taker_({static_cast<Level>(std::ranges::find(kLevels, message.level) - kLevels.begin()),
              {message.payload.data(), message.payload.size()},
              {line.data(), line.size()}});
    } else {
      std::fwrite(line.data(), 1, line.size(), stderr);
    }
  }
  void flush_() override {}  // standard error has no buffer

  std::function<void(Entry)> taker_;
};

const std::shared_ptr<Sink>& sink() {
  static const auto instance = std::make_shared<Sink>();
  return instance;
}

spdlog::logger& logger() {
  static spdlog::logger instance = [] {
    // The log's reader may go away, as when journald restarts. That must not end the agent.
    static_cast<void>(std::signal(SIGPIPE, SIG_IGN));
    spdlog::logger made("hotkeyd", sink());
    made.set_pattern("%Y-%m-%dT%H:%M:%S.%eZ %l: %v", spdlog::pattern_time_type::utc);
    return made;
  }();
  return instance;
}

}  // namespace

void set_level(Level level) { logger().set_level(to_spdlog(level)); }

void divert(std::function<void(Entry)> taker) { sink()->divert(std::move(taker)); }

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

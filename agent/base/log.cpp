#include "base/log.hpp"

#include <spdlog/logger.h>
#include <spdlog/pattern_formatter.h>
#include <spdlog/sinks/base_sink.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <csignal>
#include <memory>
#include <mutex>

#include "base/descriptor.hpp"
#include "base/log_diversion.hpp"
#include "base/queued_writer.hpp"
#include "base/rate_limit.hpp"

namespace hotkeyd::log {
namespace {

constexpr std::array kLevels{spdlog::level::debug, spdlog::level::info, spdlog::level::warn,
                             spdlog::level::err};
constexpr std::size_t kQueueBytes = 256 * 1024;  // a line about each server, all at once

std::atomic<bool> queueing = false;
std::atomic<std::uint64_t> rate_limited = 0;

spdlog::level::level_enum to_spdlog(Level level) {
  return kLevels.at(static_cast<std::size_t>(level));
}

std::unique_ptr<spdlog::formatter> make_formatter() {
  return std::make_unique<spdlog::pattern_formatter>("%Y-%m-%dT%H:%M:%S.%eZ %l: %v",
                                                     spdlog::pattern_time_type::utc);
}

// This may run while the process exits, so it uses nothing static.
void deliver(std::string_view text, std::uint64_t dropped_before) {
  if (dropped_before > 0) {
    const std::string notice =
        fmt::format("left out {} lines, as standard error was not being read", dropped_before);
    spdlog::memory_buf_t line;
    make_formatter()->format({"hotkeyd", spdlog::level::warn, notice}, line);
    write_all(STDERR_FILENO, {line.data(), line.size()});
  }
  write_all(STDERR_FILENO, text);
}

QueuedWriter& writer() {
  static QueuedWriter instance(kQueueBytes, deliver);
  return instance;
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
      write_verbatim({line.data(), line.size()});
    }
  }
  void flush_() override {}  // see log::flush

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
    made.set_formatter(make_formatter());
    return made;
  }();
  return instance;
}

}  // namespace

void set_level(Level level) { logger().set_level(to_spdlog(level)); }

void divert(std::function<void(Entry)> taker) { sink()->divert(std::move(taker)); }

void hold() { queueing = true; }

void start_writer() { writer().start(); }

void flush() { writer().flush(); }

std::uint64_t dropped_lines() { return rate_limited + writer().dropped_lines(); }

bool is_behind() { return !writer().wait_until_written({}); }

void write_verbatim(std::string text) {
  if (queueing)
    writer().put(std::move(text));
  else
    write_all(STDERR_FILENO, text);
}

void write(Level level, std::string_view line) {
  static std::mutex mutex;
  static std::array<RateLimit, 4> limits;  // one a level, so that chatter cannot crowd out errors
  const auto spdlog_level = to_spdlog(level);
  if (!logger().should_log(spdlog_level)) return;
  if (level != Level::debug) {
    const std::scoped_lock lock(mutex);
    const auto dropped =
        limits.at(static_cast<std::size_t>(level)).admit(std::chrono::steady_clock::now());
    if (!dropped) {
      ++rate_limited;
      return;
    }
    if (*dropped > 0)
      logger().log(spdlog_level, "left out {} lines, as they came too fast", *dropped);
  }
  logger().log(spdlog_level, spdlog::string_view_t(line.data(), line.size()));
}

}  // namespace hotkeyd::log

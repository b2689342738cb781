#include "app/outputs.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <climits>
#include <cstring>
#include <exception>
#include <utility>

#include "base/descriptor.hpp"
#include "base/failure.hpp"
#include "base/log.hpp"
#include "base/queued_writer.hpp"
#include "output/history/history_reader.hpp"
#include "output/log/service_notice.hpp"
#include "output/report/json_report.hpp"
#include "output/report/table_report.hpp"

namespace hotkeyd {
namespace {

HistorySource history_source(const Settings& settings, Naming naming) {
  constexpr std::size_t kSpellsOnPage = 200;
  if (settings.duration) return {};
  return [directory = settings.history.directory, naming] {
    return history_json(read_history(directory, {}, kSpellsOnPage), naming);
  };
}

std::unique_ptr<HttpServer> start_http(const Settings& settings, Naming naming) {
  if (settings.duration && !settings.listen) return nullptr;
  const ListenAddress address = settings.listen.value_or(ListenAddress{});
  try {
    return std::make_unique<HttpServer>(address, settings.web, naming,
                                        history_source(settings, naming));
  } catch (const PortBusy&) {
    // Most likely the service has it, and someone in an incident wants an answer all the same.
    if (settings.listen || !isatty(STDOUT_FILENO)) throw;
    log::warning(fmt::format("port {} is in use, so this run serves no HTTP", address.port));
    return nullptr;
  }
}

// A pager may take as long as it likes, even after the Ctrl-C that asked for the report. After any
// other signal to end, the reader must keep reading. Returns whether all was written.
bool wait_for_reader(QueuedWriter& writer, const Signals& signals, Signals::Request ended_by) {
  constexpr std::chrono::milliseconds kLookForSignalsEvery(50);
  bool patient = ended_by != Signals::Request::terminate;
  while (patient && !writer.wait_until_written(kLookForSignalsEvery)) {
    const Signals::Request request = signals.sleep_until(std::chrono::steady_clock::now());
    if (request == Signals::Request::suspend)
      Signals::suspend_process();
    else
      patient = request == Signals::Request::none;
  }
  return writer.flush();
}

void print_report(const std::string& report, const Signals& signals, Signals::Request ended_by) {
  const auto error = std::make_shared<std::atomic<int>>(0);
  QueuedWriter writer(report.size(), [error](const std::string& piece, std::uint64_t) {
    if (*error == 0 && !write_all(STDOUT_FILENO, piece)) *error = errno;
  });
  // In pieces, so that a slow reader can be told from one that has stalled.
  for (std::size_t at = 0; at < report.size(); at += PIPE_BUF)
    writer.put(report.substr(at, PIPE_BUF));
  writer.start();
  const bool written = wait_for_reader(writer, signals, ended_by);
  if (!written || *error != 0)
    throw Failure(fmt::format("cannot write the report: {}",
                              written ? std::strerror(*error) : "it was not being read"),
                  "check where standard output goes");
}

}  // namespace

Outputs::Outputs(const Settings& settings, const std::function<void()>& drop_thread_privileges)
    : settings_(settings),
      shared_naming_(settings.reveal_keys ? Naming::real : Naming::masked),
      change_log_(shared_naming_) {
  if (!settings.duration)
    history_ = std::make_unique<HistoryRecorder>(settings.history, drop_thread_privileges);
  if (settings.html) page_file_.emplace(*settings.html);
}

void Outputs::start() {
  display_ = settings_.duration ? start_progress_line(*settings_.duration) : start_live_view();
  http_ = start_http(settings_, shared_naming_);
  if (settings_.feed) feed_ = std::make_unique<Feed>(*settings_.feed);
}

void Outputs::take(const Change& change) {
  if (feed_) feed_->take(change);
  change_log_.write(change);
}

void Outputs::publish(Snapshot latest) {
  if (history_) latest.failing["history"] = history_->is_failing();
  if (feed_) latest.failing["feed"] = feed_->is_failing();
  const auto snapshot = std::make_shared<const Snapshot>(std::move(latest));
  change_log_.watch(*snapshot);
  if (history_) history_->publish(snapshot);
  if (feed_) feed_->publish(*snapshot);
  if (http_) http_->publish(snapshot);
  if (display_) display_->publish(snapshot);
  if (!std::exchange(announced_, true)) {
    service_notice::ready();
    return;
  }
  service_notice::show(*snapshot);
  service_notice::alive();
}

void Outputs::give_up_terminal() {
  if (display_) display_->give_up_terminal();
}

void Outputs::resume() {
  if (display_) display_->resume();
}

void Outputs::finish(const Snapshot& last, const Signals& signals, Signals::Request ended_by) {
  display_.reset();
  if (history_) history_->publish(std::make_shared<const Snapshot>(last));
  // The page comes first, since the report may never get through.
  std::exception_ptr page_failure;
  try {
    if (page_file_) page_file_->write(last, shared_naming_);
  } catch (const Failure&) {
    page_failure = std::current_exception();
  }
  if (settings_.duration) {
    log::flush();  // the two may share a terminal
    print_report((settings_.json ? json_report : table_report)(last, Naming::real), signals,
                 ended_by);
  }
  if (page_failure) std::rethrow_exception(page_failure);
}

}  // namespace hotkeyd

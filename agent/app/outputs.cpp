#include "app/outputs.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <cstring>
#include <utility>

#include "app/privileges.hpp"
#include "base/failure.hpp"
#include "base/log.hpp"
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

void print_report(const Snapshot& snapshot, const Settings& settings) {
  const std::string report = (settings.json ? json_report : table_report)(snapshot, Naming::real);
  if (std::fwrite(report.data(), 1, report.size(), stdout) != report.size() || std::fflush(stdout))
    throw Failure(fmt::format("cannot write the report: {}", std::strerror(errno)),
                  "check where standard output goes");
}

}  // namespace

Outputs::Outputs(const Settings& settings)
    : settings_(settings),
      shared_naming_(settings.reveal_keys ? Naming::real : Naming::masked),
      change_log_(shared_naming_) {
  if (!settings.duration)
    history_ =
        std::make_unique<HistoryRecorder>(settings.history, [&] { drop_privileges(settings); });
  if (settings.html) page_file_.emplace(*settings.html);
  drop_privileges(settings);
  display_ = settings.duration ? start_progress_line(*settings.duration) : start_live_view();
  http_ = start_http(settings, shared_naming_);
  if (settings.feed) feed_ = std::make_unique<Feed>(*settings.feed);
}

void Outputs::take(const Change& change) {
  if (feed_) feed_->take(change);
  change_log_.write(change);
}

void Outputs::publish(Snapshot latest) {
  const auto snapshot = std::make_shared<const Snapshot>(std::move(latest));
  change_log_.watch_coverage(*snapshot);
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

void Outputs::finish(const Snapshot& last) {
  display_.reset();
  if (history_) history_->publish(std::make_shared<const Snapshot>(last));
  if (settings_.duration) print_report(last, settings_);
  if (page_file_) page_file_->write(last, shared_naming_);
}

}  // namespace hotkeyd

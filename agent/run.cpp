#include "run.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <cstring>
#include <memory>

#include "agent.hpp"
#include "model/failure.hpp"
#include "model/log.hpp"
#include "output/blindness.hpp"
#include "output/change_log.hpp"
#include "output/http_server.hpp"
#include "output/json_report.hpp"
#include "output/service_notice.hpp"
#include "output/table_report.hpp"
#include "privileges.hpp"
#include "stop_signals.hpp"

namespace hotkeyd {
namespace {

std::unique_ptr<HttpServer> start_http(const Settings& settings, Naming naming) {
  if (settings.duration && !settings.listen) return nullptr;
  const ListenAddress address = settings.listen.value_or(ListenAddress{});
  try {
    return std::make_unique<HttpServer>(address, settings.web, naming);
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

void run(const Settings& settings) {
  const StopSignals signals;
  const Naming shared_naming = settings.reveal_keys ? Naming::real : Naming::masked;
  require_privileges(settings);
  Agent agent(settings);
  drop_privileges(settings);
  const std::unique_ptr<HttpServer> http = start_http(settings, shared_naming);
  ChangeLog change_log(shared_naming);
  agent.start();
  if (!agent.any_server_up() && !settings.duration) log::warning(kNoServers);
  const auto deadline = settings.duration ? Agent::Clock::now() + *settings.duration
                                          : Agent::Clock::time_point::max();
  if (http) http->publish(std::make_shared<const Snapshot>(agent.snapshot()));
  service_notice::ready();

  for (bool going = true; going;) {
    const Agent::Progress progress = agent.advance();
    for (const Change& change : progress.changes) change_log.write(change);
    if (progress.slot_ended && http) {
      const auto snapshot = std::make_shared<const Snapshot>(agent.snapshot());
      change_log.watch_coverage(*snapshot);
      http->publish(snapshot);
      service_notice::show(*snapshot);
    }
    if (progress.slot_ended) service_notice::alive();
    going = (agent.any_server_up() || settings.pids.empty()) &&
            signals.sleep_until(std::min(progress.next, deadline)) &&
            Agent::Clock::now() < deadline;
  }

  service_notice::stopping();
  agent.finish();
  if (settings.duration) print_report(agent.snapshot(), settings);
}

}  // namespace hotkeyd

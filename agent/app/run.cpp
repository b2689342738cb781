#include "app/run.hpp"

#include <algorithm>

#include "app/agent.hpp"
#include "app/heap.hpp"
#include "app/outputs.hpp"
#include "app/privileges.hpp"
#include "app/signals.hpp"
#include "base/log.hpp"
#include "output/log/service_notice.hpp"
#include "output/report/words.hpp"

namespace hotkeyd {
namespace {

using Request = Signals::Request;

// Returns the request to end the run, if one came.
Request wait_until(Agent::Clock::time_point time, const Signals& signals, Agent& agent,
                   Outputs& outputs) {
  const Request request = signals.sleep_until(time);
  if (request != Request::suspend) return request;
  agent.suspend();
  outputs.give_up_terminal();
  Signals::suspend_process();
  outputs.resume();
  return Request::none;
}

}  // namespace

void run(const Settings& settings) {
  keep_the_heap_small();
  const Signals signals;
  log::hold();  // with the signals blocked, nothing could end a write that waits
  require_privileges(settings);
  Agent agent(settings);
  // Capabilities belong to a thread. The history's drops its own, and all others start afterwards.
  Outputs outputs(settings, [&] { drop_privileges(settings); });
  drop_privileges(settings);
  log::start_writer();
  outputs.start();
  agent.start();
  if (!agent.any_server_up() && !settings.duration) log::warning(kNoServers);
  const auto deadline = settings.duration ? Agent::Clock::now() + *settings.duration
                                          : Agent::Clock::time_point::max();
  outputs.publish(agent.snapshot());

  Request request = Request::none;
  do {
    const Agent::Progress progress = agent.advance();
    for (const Change& change : progress.changes) outputs.take(change);
    if (progress.interval_ended) outputs.publish(agent.snapshot());
    if (!agent.any_server_up() && !settings.pids.empty()) break;
    request = wait_until(std::min(progress.next, deadline), signals, agent, outputs);
  } while (request == Request::none && Agent::Clock::now() < deadline);

  service_notice::stopping();
  agent.finish();
  outputs.finish(agent.snapshot(), signals, request);
}

}  // namespace hotkeyd

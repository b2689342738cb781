#include "app/run.hpp"

#include <algorithm>

#include "app/agent.hpp"
#include "app/heap.hpp"
#include "app/outputs.hpp"
#include "app/privileges.hpp"
#include "app/signals.hpp"
#include "base/log.hpp"
#include "output/log/service_notice.hpp"
#include "output/report/blindness.hpp"

namespace hotkeyd {
namespace {

// Returns false if a signal ends the run.
bool wait_until(Agent::Clock::time_point time, const Signals& signals, Agent& agent,
                Outputs& outputs) {
  const Signals::Request request = signals.sleep_until(time);
  if (request == Signals::Request::suspend) {
    agent.suspend();
    outputs.give_up_terminal();
    Signals::suspend_process();
    outputs.resume();
  }
  return request != Signals::Request::end;
}

}  // namespace

void run(const Settings& settings) {
  keep_the_heap_small();
  const Signals signals;
  require_privileges(settings);
  Agent agent(settings);
  Outputs outputs(settings);
  agent.start();
  if (!agent.any_server_up() && !settings.duration) log::warning(kNoServers);
  const auto deadline = settings.duration ? Agent::Clock::now() + *settings.duration
                                          : Agent::Clock::time_point::max();
  outputs.publish(agent.snapshot());

  for (bool going = true; going;) {
    const Agent::Progress progress = agent.advance();
    for (const Change& change : progress.changes) outputs.take(change);
    if (progress.interval_ended) outputs.publish(agent.snapshot());
    going = (agent.any_server_up() || settings.pids.empty()) &&
            wait_until(std::min(progress.next, deadline), signals, agent, outputs) &&
            Agent::Clock::now() < deadline;
  }

  service_notice::stopping();
  agent.finish();
  outputs.finish(agent.snapshot());
}

}  // namespace hotkeyd

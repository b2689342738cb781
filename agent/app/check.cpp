#include "app/check.hpp"

#include <fmt/core.h>
#include <sys/utsname.h>

#include <cstdio>
#include <thread>

#include "app/agent.hpp"
#include "app/privileges.hpp"
#include "app/self_test.hpp"
#include "base/failure.hpp"
#include "base/units.hpp"
#include "output/report/words.hpp"

namespace hotkeyd {
namespace {

constexpr std::chrono::seconds kListenFor{1};

void say(std::string_view verdict, std::string_view subject, std::string_view detail) {
  fmt::print("{:<6} {:<13} {}\n", verdict, subject, detail);
  static_cast<void>(std::fflush(stdout));  // so that a failure's line comes after it
}

Snapshot listen(const Settings& settings) {
  Agent agent(settings);
  agent.start();
  const auto deadline = Agent::Clock::now() + settings.duration.value_or(kListenFor);
  while (Agent::Clock::now() < deadline) std::this_thread::sleep_until(agent.advance().next);
  agent.finish();
  return agent.snapshot();
}

// Returns whether its keys can be seen.
bool describe(const ServerView& server) {
  const bool blind = server.is_partly_unseen();
  const std::string_view verdict = blind ? "BLIND" : server.saw_no_traffic() ? "idle" : "ok";
  say(verdict, "server " + server.server,
      fmt::format("{} (pid {}): {} commands/s read, {} of its traffic unseen", server.program,
                  server.pid, format_count(server.commands / server.seconds),
                  format_percent(server.coverage.unseen_share)));
  for (const std::string& warning : server.coverage_warnings) say("", "", warning);
  return !blind;
}

}  // namespace

void check(const Settings& settings) {
  utsname system{};
  uname(&system);
  say("", "kernel", fmt::format("Linux {} on {}", system.release, system.machine));
  require_privileges(settings);
  say("ok", "privileges", "has the capabilities, and no lockdown is in the way");
  require_host_pid_namespace();
  say("ok", "namespace", "sees the host's processes");
  const std::string hook = test_hooks(settings);
  say("ok", "BTF", "describes this kernel");
  say("ok", "hook",
      fmt::format("{}: loaded, attached, and read a test request and its reply", hook));

  if (settings.log_level == log::Level::info) log::set_level(log::Level::warning);
  const Snapshot snapshot = listen(settings);
  if (snapshot.servers.empty()) say("none", "servers", kNoServers);
  int blind = 0;
  for (const ServerView& server : snapshot.servers) blind += describe(server) ? 0 : 1;
  if (blind > 0)
    throw Failure(fmt::format("some traffic of {} of {} servers cannot be seen", blind,
                              snapshot.servers.size()),
                  "see the lines marked BLIND");
}

}  // namespace hotkeyd

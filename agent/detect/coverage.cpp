#include "detect/coverage.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "base/units.hpp"

namespace hotkeyd {
namespace {

struct Cause {
  double share;  // of all the server's requests, so that causes add up
  std::string explanation;
};

std::array<Cause, 5> causes(const ServerView& server) {
  const Coverage& coverage = server.coverage;
  const double paused = std::min(ratio(coverage.paused_seconds, server.seconds), 1.0);
  const double bytes = coverage.parsed_bytes + coverage.unparsed_bytes + coverage.encrypted_bytes;
  const double encrypted =
      (1 - paused) * std::max(ratio(coverage.encrypted_bytes, bytes),
                              std::min(ratio(coverage.unprobed_seconds, server.seconds), 1.0));
  // Beside large values, a flood of small commands is a small share of the bytes.
  double unparsed =
      std::max((1 - paused) * ratio(coverage.unparsed_bytes, bytes),
               (1 - paused - encrypted) *
                   ratio(coverage.unparsed_commands, coverage.unparsed_commands + server.commands));
  unparsed = std::min(unparsed, 1 - paused - encrypted);
  // Some kernels show no trace at all of what goes through io_uring.
  if (server.uses_io_uring && server.commands <= 0) unparsed = 1 - paused - encrypted;
  // Only what was parsed can be lost afterwards.
  const double lost = (1 - paused - encrypted - unparsed) *
                      ratio(coverage.lost_samples, coverage.lost_samples + server.commands);
  return {{
      {encrypted, fmt::format("was encrypted, so its keys are unknown; {}.",
                              server.tls_obstacle.empty() ? "to see them, run with --tls"
                                                          : server.tls_obstacle)},
      {unparsed,
       server.uses_io_uring
           ? "cannot be read, because the server uses io_uring; use the server's own tools, or "
             "have it use read and write."
           : "was unparsed, so its keys are unknown; if clients turn replies off, they need "
             "--exact, and must connect after the agent starts."},
      {lost,
       "was lost because the agent fell behind, so counts are too low; if that lasts, give the "
       "agent more CPU time, and leave out --exact if it is set."},
      {(1 - paused - encrypted - unparsed - lost) * coverage.missed_share,
       "came between the agent's looks, going by its bytes, so counts may be far off; --exact "
       "stays attached, at a cost to every process on the host."},
      {paused,
       "went by while the agent had paused, so counts are too low; unless Ctrl-Z suspended it, it "
       "was over its budget: raise --max-cpu or --max-memory."},
  }};
}

}  // namespace

void judge_coverage(ServerView& server) {
  constexpr double kFewTicks = 0.2;
  if (!server.cpu_obstacle.empty())
    server.cpu_warning = fmt::format(
        "CPU is not told by key or command, because {}; only the split by system call is known.",
        server.cpu_obstacle);
  if (server.cpu_sampled_share < kFewTicks)
    server.cpu_warning =
        "CPU is not told by key or command, because the scheduler's tick seldom reaches the "
        "server, as on a nohz_full core or without high-resolution timers; run it on an ordinary "
        "core.";

  const auto all = causes(server);
  server.coverage.unseen_share = 0;
  for (const Cause& cause : all) server.coverage.unseen_share += cause.share;

  std::vector<std::string>& warnings = server.coverage_warnings;
  if (server.saw_no_traffic() && server.up)
    warnings.emplace_back(
        "No traffic was seen; if the server is not idle, check that its clients reach this "
        "process and not another.");
  if (!server.is_partly_unseen()) return;
  // Small causes can be material together; at least one of them then passes this bar.
  for (const Cause& cause : all) {
    if (cause.share < kMaterialShare / static_cast<double>(all.size() + 1)) continue;
    warnings.push_back(
        fmt::format("{} of the traffic {}", format_percent(cause.share), cause.explanation));
  }
}

}  // namespace hotkeyd

#include "output/blindness.hpp"

#include <fmt/core.h>

#include <array>
#include <string_view>

#include "model/units.hpp"
#include "output/figures.hpp"

namespace hotkeyd {
namespace {

struct Cause {
  double share;  // of all the server's requests, so that causes add up
  std::string_view explanation;
};

std::array<Cause, 3> causes(const ServerView& server) {
  const Coverage& coverage = server.coverage;
  const double bytes = coverage.parsed_bytes + coverage.unparsed_bytes + coverage.encrypted_bytes;
  const double encrypted = ratio(coverage.encrypted_bytes, bytes);
  const double unparsed = ratio(coverage.unparsed_bytes, bytes);
  // Only what was parsed can be lost afterwards.
  const double lost = (1 - encrypted - unparsed) *
                      ratio(coverage.lost_samples, coverage.lost_samples + server.commands);
  return {{
      {encrypted,
       "was encrypted, so its keys are unknown; to see them, end TLS in a proxy in front of the "
       "server."},
      {unparsed,
       "was unparsed, so its keys are unknown; if that lasts, reconnect clients that were in the "
       "middle of a stream, and look for one that does not speak RESP."},
      {lost,
       "was lost because the agent fell behind, so counts are too low; give the agent more CPU "
       "time, or sample less (leave out --exact)."},
  }};
}

}  // namespace

double unseen_share(const ServerView& server) {
  double share = 0;
  for (const Cause& cause : causes(server)) share += cause.share;
  return share;
}

bool saw_no_traffic(const ServerView& server) {
  return server.commands <= 0 && unseen_share(server) <= 0;
}

std::vector<std::string> blindness_warnings(const ServerView& server) {
  if (saw_no_traffic(server)) {
    return {
        "No traffic was seen; if the server is not idle, check that its clients reach this "
        "process and not another."};
  }
  std::vector<std::string> warnings;
  if (unseen_share(server) < kMaterialShare) return warnings;
  // Small causes can be material together; at least one of them then passes this bar.
  const auto all = causes(server);
  for (const Cause& cause : all) {
    if (cause.share < kMaterialShare / static_cast<double>(all.size() + 1)) continue;
    warnings.push_back(
        fmt::format("{} of the traffic {}", format_percent(cause.share), cause.explanation));
  }
  return warnings;
}

}  // namespace hotkeyd

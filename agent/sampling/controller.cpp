#include "sampling/controller.hpp"

#include <algorithm>
#include <cmath>

namespace hotkeyd {
namespace {

// The budgets, as shares of a core or of the server's CPU time. With the CPU sampler's 0.1%, the
// first two add up to what a saturated server pays.
constexpr double kForEntries = 0.003;  // and the stalls; any other busy thread pays this too
constexpr double kForSampling = 0.003;
constexpr double kForUprobes = 0.015;
// For the last two, so that a quiet server is counted exactly. In looks, none can be.
constexpr double kLeastOfACore = 0.003;
constexpr double kLeastOfACoreInLooks = 0.0015;
constexpr double kForSwitching = 0.008;  // the agent's

// What may be saved up, so that a burst on a quiet host is counted exactly too.
constexpr double kMostEntryCredit = 0.01;  // in seconds of CPU time
constexpr double kMostTlsCredit = 0.1;
constexpr double kLongestTlsDebtSeconds = 10;  // of the uprobes' budget
constexpr double kOverdraftSeconds = 20;       // of the sampling budget

// Looking harder is paid from a reserve, at up to this share, and that refills at the next.
constexpr double kForLumps = 0.012;
constexpr double kReserveRefill = 0.0015;
constexpr double kMostReserve = 0.1;

// With the cache lines that it takes from the server, and the calls that only resemble it, a
// sampled call costs about this much more than the hooks time. Measured with ./dev bench.
constexpr double kCostPerTimedCost = 1.7;
// Of the CPU time of a server under uprobes. Where clients do not pipeline, they take about this.
constexpr double kUprobesPart = 0.6;

constexpr double kShortestCycle =
    1.0 / 6;  // three looks in an interval show whether load is steady
constexpr double kLongestCycle = 0.5;
constexpr double kShortestWindow = 0.002;
constexpr double kHighestDuty = 0.6;
constexpr double kSmoothingSeconds = 1;

// All servers share one intake. Each further one adds enough to tell a key at the rate threshold
// from noise.
constexpr double kSamplesPerFurtherServer = 1'000;

constexpr double kAgentCpuShare = 0.05;
constexpr double kAgentCpuSharePerServer = 0.004;
constexpr double kMostAgentCpuShare =
    0.8;  // one thread does the work, and must be able to exceed it
constexpr double kAgentBytes = 96e6;
constexpr double kAgentBytesPerServer = 3e6;

// The samples a second that any one server may send.
double allowance_of(std::span<ServerLoad* const> servers, double duty) {
  std::vector<double> demands;
  for (const ServerLoad* server : servers)
    if (server->demand * duty >= 1) demands.push_back(server->demand * duty);
  const double further = std::max(static_cast<double>(demands.size()) - 1, 0.0);
  const double total = kMostSamplesPerSecond + (kSamplesPerFurtherServer * further);
  return std::min(fair_share(std::move(demands), total), kMostSamplesPerSecond);
}

// Keeps the server's account, and returns the share of the time that it can afford its uprobes.
double duty_for_uprobes(ServerLoad& server, bool in_looks, double extra_seconds) {
  const ServerLoad::Usage& usage = server.latest;
  const double budget = std::max(kForUprobes * server.cpu, kLeastOfACore);
  const double cost = kUprobesPart * server.cpu;
  const double most = server.busy ? budget * kLongestCycle : kMostTlsCredit;
  server.tls_credit =
      std::min(server.tls_credit + (budget * usage.seconds), most) -
      (cost * (usage.probed_seconds + (in_looks && usage.probed_seconds > 0 ? extra_seconds : 0)));
  // Debt is paid in blindness. So the tick in which load sets in leaves none, and an agent that was
  // stopped with the uprobes on does not pay for minutes.
  server.tls_credit = std::max(server.tls_credit, in_looks ? -budget * kLongestTlsDebtSeconds : 0);
  if (!server.has_tls || cost <= budget || (!in_looks && server.tls_credit > 0)) return 1;
  return budget / cost;
}

}  // namespace

// Measured with ./dev bench, on a processor whose mitigations make each call dear.
Controller::Prices Controller::prices_of(Hook hook, bool quick_uprobes) {
  const double uprobe_seconds = quick_uprobes ? 0.002 : 0.12;
  return hook == Hook::socket ? Prices{120e-9, 200e-6, uprobe_seconds}
                              : Prices{220e-9, 100e-6, uprobe_seconds};
}

Controller::Controller(const Settings& settings, Prices prices)
    : exact_(settings.exact),
      fixed_period_(settings.fixed_period()),
      max_cpu_(settings.max_cpu),
      max_memory_(settings.max_memory),
      prices_(prices),
      entry_credit_(kMostEntryCredit),
      reserve_(kMostReserve) {}

void Controller::govern(const Governor::Usage& usage, std::size_t servers) {
  const auto count = static_cast<double>(servers);
  Governor::Budget budget{max_cpu_,
                          max_memory_.value_or(kAgentBytes + (kAgentBytesPerServer * count))};
  // Whoever fixes the period has chosen to pay for it.
  if (!budget.cpu_share && !fixed_period_)
    budget.cpu_share =
        std::min(kAgentCpuShare + (kAgentCpuSharePerServer * count), kMostAgentCpuShare);
  governor_.update(usage, budget);
  plan_.restraint = governor_.restraint();
}

// Keeps the host's accounts. Returns the share of the time that it can afford the hook, unless that
// is all of it.
std::optional<double> Controller::duty_for_host(const Usage& usage,
                                                std::span<ServerLoad* const> servers) {
  const double spent = usage.entries * prices_.entry_seconds;
  const double blend = 1 - std::exp(-usage.seconds / kSmoothingSeconds);
  if (usage.attached_seconds > 0) {
    const double cost = spent / usage.attached_seconds;
    entry_cost_ = plan_.looks ? entry_cost_ + (blend * (cost - entry_cost_))
                              : std::max(cost, entry_cost_ * (1 - blend));
  }
  if (usage.tail_seconds) {
    tail_seconds_ += blend * (*usage.tail_seconds - tail_seconds_);
    switching_seconds_ += blend * (usage.switching_seconds - switching_seconds_);
  }

  const bool any_busy = std::ranges::any_of(servers, &ServerLoad::busy);
  const double saved = (kForEntries * usage.seconds) - spent;
  entry_credit_ = std::clamp(entry_credit_ + saved, 0.0, any_busy ? 0 : kMostEntryCredit);
  reserve_ = std::min(
      reserve_ + (kReserveRefill * usage.seconds) + (plan_.looks ? std::min(saved, 0.0) : 0),
      kMostReserve);
  if (fixed_period_ || entry_cost_ <= kForEntries * (plan_.looks ? 0.8 : 1) ||
      (!plan_.looks && entry_credit_ > 0))
    return std::nullopt;

  const bool looks_harder =
      !any_busy && reserve_ > 0 && std::ranges::any_of(servers, [](const ServerLoad* server) {
        return server->lumpiness > 0.4;
      });
  const double stalls = prices_.stall_seconds / kShortestCycle;
  return std::min(((looks_harder ? kForLumps : kForEntries) - stalls) / entry_cost_, kHighestDuty);
}

// Fewer and longer looks are cheaper, but tell less of load that is not steady.
Plan::Looks Controller::shape_looks(double duty, double tls_duty) const {
  double cycle =
      std::max(switching_seconds_ / kForSwitching, (tail_seconds_ + kShortestWindow) / duty);
  cycle = tls_duty < 1 ? kLongestCycle : std::clamp(cycle, kShortestCycle, kLongestCycle);
  double window = (duty * cycle) - tail_seconds_;
  // Uprobes that are slow to remove rather sit some looks out, which are then as long as can be.
  const double probed = tls_duty * cycle;
  if (tls_duty < 1)
    window = std::min(window, std::max(probed - prices_.uprobe_seconds - tail_seconds_,
                                       prices_.uprobe_seconds / 2));
  return {cycle, std::max(window, kShortestWindow)};
}

SamplingRate Controller::rate_for(ServerLoad& server, double duty, double allowance) const {
  if (fixed_period_) return {*fixed_period_ * plan_.restraint.slowdown};
  const ServerLoad::Usage& usage = server.latest;
  const double least = plan_.looks ? kLeastOfACoreInLooks : kLeastOfACore;
  const double budget = std::max(kForSampling * server.cpu, least) / kCostPerTimedCost;
  const SamplingRate affordable = SamplingRate::choose(
      server.reads * duty, server.full_cost * duty / budget, server.demand * duty / allowance);

  const double used = std::max(usage.hook_seconds / budget, usage.samples / allowance);
  const bool was_sampled = server.overdraft_seconds == kOverdraftSeconds && affordable.weight() > 1;
  server.overdraft_seconds =
      server.busy || was_sampled
          ? kOverdraftSeconds
          : std::clamp(server.overdraft_seconds + used - usage.seconds, 0.0, kOverdraftSeconds);
  return server.overdraft_seconds < kOverdraftSeconds ? SamplingRate{} : affordable;
}

const Plan& Controller::plan(const Usage& usage, std::span<ServerLoad* const> servers) {
  const std::optional<double> host_duty = duty_for_host(usage, servers);
  double tls_duty = 1;
  for (ServerLoad* server : servers)
    if (!exact_)
      tls_duty = std::min(
          tls_duty, duty_for_uprobes(*server, plan_.looks.has_value(), prices_.uprobe_seconds));
  plan_.looks.reset();
  if (host_duty || tls_duty < 1)
    plan_.looks = shape_looks(host_duty.value_or(kHighestDuty), tls_duty);

  const double duty = plan_.looks ? plan_.looks->window_seconds / plan_.looks->cycle_seconds : 1;
  const double allowance = allowance_of(servers, duty) / plan_.restraint.slowdown;
  plan_.servers.clear();
  for (ServerLoad* server : servers) {
    // A little debt is let pass, or chance would have a server sit out looks that it can afford.
    const bool affords = !plan_.looks || server->tls_credit > -kForUprobes * kLongestCycle;
    // Uprobes that stay on cost nothing until a TLS client comes.
    const bool probes = !plan_.looks || (server->has_tls && affords);
    plan_.servers.push_back(
        {rate_for(*server, duty, allowance), probes, !server->has_tls || affords});
  }
  return plan_;
}

}  // namespace hotkeyd

#pragma once

#include <optional>
#include <span>
#include <vector>

#include "model/settings.hpp"
#include "sampling/governor.hpp"
#include "sampling/sampling_rate.hpp"
#include "sampling/server_load.hpp"

namespace hotkeyd {

// How to watch until the next tick.
struct Plan {
  struct Server {
    SamplingRate rate;
    bool probes = false;  // its uprobes are on while it is sampled
    bool sampled = true;  // not if it cannot afford the uprobes that it needs
  };

  // A look is a window of sampling, then a moment for the last replies. The hook is attached only
  // for those two.
  //
  //   |------- gap -------|-- window --|-|---------- gap ----------|-- window --|-|
  //   |<------------- cycle ------------>|
  struct Looks {
    double cycle_seconds = 0;  // on average
    double window_seconds = 0;
  };

  Restraint restraint;
  std::optional<Looks> looks;   // without them, the hook stays attached
  std::vector<Server> servers;  // in the order of their loads
};

// Spends all the budgets of cost: the host's on entries into the hook, each server's on sampling
// and on uprobes, and the agent's own. Time is passed in.
class Controller {
 public:
  struct Prices {
    double entry_seconds = 0;   // to any thread, for one entry into the hook
    double stall_seconds = 0;   // to every other core, for attaching and detaching it
    double uprobe_seconds = 0;  // for which uprobes cost, beyond a look's window
  };
  // Of one tick.
  struct Usage {
    double seconds = 0;
    double attached_seconds = 0;
    double entries = 0;                  // of the thread, or the mean core, that made the most
    std::optional<double> tail_seconds;  // of a look: attached beyond its window
    double switching_seconds = 0;        // the agent's CPU time for attaching and detaching
  };

  static Prices prices_of(Hook hook, bool quick_uprobes);

  Controller(const Settings& settings, Prices prices);

  const Plan& plan(const Usage& usage, std::span<ServerLoad* const> servers);
  // Once an interval. The next plan follows it.
  void govern(const Governor::Usage& usage, std::size_t servers);

  [[nodiscard]] const Plan& latest() const { return plan_; }

 private:
  [[nodiscard]] std::optional<double> duty_for_host(const Usage& usage,
                                                    std::span<ServerLoad* const> servers);
  [[nodiscard]] Plan::Looks shape_looks(double duty, double tls_duty) const;
  [[nodiscard]] SamplingRate rate_for(ServerLoad& server, double duty, double allowance) const;

  bool exact_;
  std::optional<std::uint32_t> fixed_period_;
  std::optional<double> max_cpu_;
  std::optional<double> max_memory_;
  Prices prices_;
  Governor governor_;
  Plan plan_;

  double entry_cost_ = 0;  // in cores, while attached
  double tail_seconds_ = 0;
  double switching_seconds_ = 0;
  double entry_credit_;
  double reserve_;  // for looking harder at a server whose load comes in lumps
};

}  // namespace hotkeyd

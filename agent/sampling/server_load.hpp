#pragma once

namespace hotkeyd {

// What watching one server has lately cost, and would cost. The controller plans from this.
struct ServerLoad {
  // Of one tick.
  struct Usage {
    double seconds = 0;
    double cpu_seconds = 0;  // the server's own
    double sampled_seconds = 0;
    double probed_seconds = 0;  // under uprobes
    double hook_seconds = 0;
    double samples = 0;
    // In the sampled time, had every read been parsed.
    double full_hook_seconds = 0;
    double all_samples = 0;
    double all_reads = 0;
    bool tripped = false;  // the kernel's fail-safe
    bool lumpy = false;    // a look was far from what the server did in the time that it stands for
  };

  void take(const Usage& usage);

  Usage latest;
  bool busy = false;     // in the latest tick
  bool has_tls = false;  // that uprobes can read

  // Smoothed, and for each second of sampling.
  double cpu = 0;
  double full_cost = 0;
  double demand = 0;  // samples
  double reads = 0;
  double lumpiness = 0;  // the share of looks

  // The controller's accounts.
  double overdraft_seconds = 0;  // of budget, spent on counting exactly
  double tls_credit = 0.1;       // seconds of the server's CPU time
};

}  // namespace hotkeyd

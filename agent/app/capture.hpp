#pragma once

#include <chrono>
#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "app/tls_reader.hpp"
#include "decode/decoder.hpp"
#include "kernel/probes.hpp"
#include "kernel/ring.hpp"
#include "model/sample.hpp"
#include "model/server_facts.hpp"
#include "model/settings.hpp"
#include "model/snapshot.hpp"
#include "sampling/sampling_control.hpp"

namespace hotkeyd {

// The capture stage: from the servers' sockets to samples.
class Capture : private SampleSink {
 public:
  Capture(const Settings& settings, SampleSink& sink);

  // Counting starts here; false if there is no room. The server's Unix sockets are listed
  // afterwards, so that none slips between the list and the start.
  bool watch(int pid, const Ports& ports);
  void set_ports(int pid, const Ports& ports);
  void set_older_sockets(int pid, std::vector<std::uint64_t> inodes);
  void unwatch(int pid);
  // Clears their connections from the maps. One sweep serves any number of servers.
  void forget_unwatched();
  // Once an interval. Now and then, clears the maps of sockets that their servers closed in
  // mid-run.
  void forget_closed(const std::function<std::set<std::uint64_t>(int pid)>& open_sockets_of);

  void read_tls(int pid, const TlsLibrary& library);
  // Whether read_tls() is worth calling: there has been encrypted traffic, and no library yet.
  [[nodiscard]] bool lacks_tls_library(int pid) const;
  // Why --tls leaves any of this server's traffic unread, and the remedy. Empty without --tls.
  [[nodiscard]] std::string tls_obstacle(int pid) const;

  // Returns how soon to drain again, at the latest.
  std::chrono::milliseconds drain();
  // Whether regulate() needs the server's CPU time in this tick. Asking has a cost.
  [[nodiscard]] bool is_active(int pid) const;
  // A pause holds at once, so that it is never announced while samples still come.
  void restrain(const Restraint& restraint);
  // Takes no samples until the next regulate(). Returns when the uprobes are gone.
  void suspend();
  // Once a tick: share_out(), then regulate() for each server.
  void share_out();
  void regulate(int pid, double seconds, double server_cpu_seconds);
  // Stops counting, and delivers all that is under way. `seconds` have passed since the last tick.
  void finish(double seconds);

  // Processes that have begun to look like servers.
  std::vector<int> take_arrivals() { return probes_.take_arrivals(); }
  [[nodiscard]] std::string_view hook_name() const { return probes_.hook_name(); }

 private:
  struct Watched {
    hk_server* shared = nullptr;
    hk_server_counters seen{};
    double samples = 0;  // in this tick
    SamplingControl control;
    std::vector<std::uint64_t> older_sockets;
    std::unique_ptr<TlsReader> tls;
    std::string tls_obstacle;
  };

  void take_request(const RequestSample& request) override;
  void take_key(const RequestSample& request, const KeySample& key) override;
  void take_blindness(int pid, const Blindness& blindness) override;
  void stop_sampling();
  void remove_uprobes();
  std::size_t decode_ring();
  void account_for_unseen(int pid, Watched& watched, double seconds, double server_cpu_seconds);

  SampleSink& sink_;
  std::optional<std::uint32_t> fixed_period_;
  bool exact_;
  bool return_probes_are_risky_;
  Decoder decoder_;
  Probes probes_;
  Ring ring_;
  std::map<int, Watched> watched_;
  std::set<int> unwatched_;  // and not yet forgotten
  Restraint restraint_;
  double allowance_ = 0;  // samples a second, for any one server
};

}  // namespace hotkeyd

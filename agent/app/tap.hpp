#pragma once

#include <memory>
#include <string>
#include <vector>

#include "app/capture.hpp"
#include "app/tls_reader.hpp"
#include "model/server_facts.hpp"
#include "model/snapshot.hpp"
#include "sampling/sampling_control.hpp"

namespace hotkeyd {

// One server's place in the hooks, and the control of what it costs. Counting lasts as long as this
// does. It passes the server's samples on to `sink`.
class Tap : public SampleSink {
 public:
  // Null if there is no room.
  static std::unique_ptr<Tap> open(Capture& capture, int pid, const Ports& ports, bool paused,
                                   SampleSink& sink);
  Tap(Capture& capture, hk_server& shared, SampleSink& sink);
  Tap(const Tap&) = delete;
  Tap& operator=(const Tap&) = delete;
  ~Tap() override;

  hk_server& shared() { return shared_; }
  void set_ports(const Ports& ports);
  // Its Unix sockets are listed after it is opened, so that none slips in between.
  void set_older_sockets(std::vector<std::uint64_t> inodes);

  void read_tls(const TlsLibrary& library);
  [[nodiscard]] bool saw_encrypted_traffic() const { return seen_.encrypted_bytes > 0; }
  // Whether read_tls() is worth calling: there has been encrypted traffic, and no library yet.
  [[nodiscard]] bool lacks_tls_library() const { return !tls_ && saw_encrypted_traffic(); }
  // Why --tls leaves any of this server's traffic unread, and the remedy. Empty without --tls.
  [[nodiscard]] std::string tls_obstacle() const;

  void take_request(const RequestSample& request) override;
  void take_key(const RequestSample& request, const KeySample& key) override;
  void take_blindness(int pid, const Blindness& blindness) override;

  // Whether regulate() needs the server's CPU time in this tick. Asking has a cost.
  [[nodiscard]] bool is_active() const { return has_samples() || sample_weight() > 1 || tls_; }
  [[nodiscard]] bool has_samples() const { return samples_ > 0; }
  [[nodiscard]] double sample_weight() const;
  [[nodiscard]] double demand() const { return control_.demand(); }

  // Once a tick. `allowance` is the samples a second that the agent can take from one server.
  void regulate(double seconds, double cpu_seconds, const Restraint& restraint, double allowance);
  // Takes no samples until the next regulate().
  void stop_sampling();
  // The first starts taking the uprobes off, so that several servers can share the wait.
  void stop_reading_tls();
  void wait_until_tls_is_off() const;
  // Accounts for the last `seconds`, after which nothing more is counted.
  void finish(double seconds);

 private:
  void account_for_unseen(double seconds, double cpu_seconds, bool paused);

  Capture& capture_;
  hk_server& shared_;
  SampleSink& sink_;
  hk_server_counters seen_{};
  double samples_ = 0;  // in this tick
  SamplingControl control_;
  std::vector<std::uint64_t> older_sockets_;
  std::unique_ptr<TlsReader> tls_;
  std::string tls_obstacle_;
};

}  // namespace hotkeyd

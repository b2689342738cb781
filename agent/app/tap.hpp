#pragma once

#include <chrono>
#include <memory>
#include <string>
#include <vector>

#include "app/capture.hpp"
#include "kernel/tls_probes.hpp"
#include "model/observation.hpp"
#include "model/server_facts.hpp"
#include "sampling/controller.hpp"
#include "sampling/look_weight.hpp"

namespace hotkeyd {

// One server's place in the hooks. It carries out that server's part of the plan, weighs its
// samples and passes them on to `sink`. Counting lasts as long as this does.
class Tap : public SampleSink {
 public:
  using Clock = std::chrono::steady_clock;

  // Null if there is no room. It samples nothing until it is started.
  static std::unique_ptr<Tap> open(Capture& capture, int pid, const Ports& ports, SampleSink& sink);
  Tap(Capture& capture, hk_server& shared, SampleSink& sink);
  Tap(const Tap&) = delete;
  Tap& operator=(const Tap&) = delete;
  ~Tap() override;

  hk_server& shared() { return shared_; }
  void set_ports(const Ports& ports);
  // Its Unix sockets are listed after it is started, so that none slips in between.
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

  // Samples from now on, or goes on at a new rate.
  void start(const Plan::Server& plan);
  void set_probes(bool on);
  // Begins no more runs.
  void stop();
  // The hook is being taken off, so it cannot know what connections do from now on.
  void lose_track();
  // For the samples of a look that has just been stopped.
  void weigh(const Look& look);

  // Accounts for a tick. It fills in what the vitals lack, and the load.
  void end_tick(Vitals& vitals);

  // Whether the controller needs the server's CPU time in this tick. Asking has a cost.
  [[nodiscard]] bool is_active() const { return has_samples() || load_.cpu > 0.01 || tls_; }
  [[nodiscard]] bool has_samples() const { return usage_.samples > 0 || saw_tls_; }
  [[nodiscard]] bool are_probes_on() const { return tls_ && tls_->are_on(); }
  ServerLoad& load() { return load_; }

 private:
  void count(const RequestSample& request, double samples);
  void pass_time();

  Capture& capture_;
  hk_server& shared_;
  SampleSink& sink_;
  hk_server_counters seen_{};
  std::vector<std::uint64_t> older_sockets_;
  std::unique_ptr<TlsProbes> tls_;
  std::string tls_obstacle_;

  SamplingRate rate_;
  Clock::time_point timed_until_ = Clock::now();
  ServerLoad::Usage usage_;  // of this tick so far
  bool saw_tls_ = false;     // likewise
  std::optional<Look> look_;
  double look_weight_ = 1;
  double seconds_without_tls_ = 0;
  ServerLoad load_;
};

}  // namespace hotkeyd

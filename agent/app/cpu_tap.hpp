#pragma once

#include <span>
#include <string>

#include "discovery/server_image.hpp"
#include "kernel/probes.hpp"
#include "sampling/layout_learner.hpp"
#include "window/interval_recorder.hpp"

namespace hotkeyd {

// One server's part of the CPU sampler. It tells the tick hook where to read, and passes the
// samples on. Sampling lasts as long as this does.
class CpuTap {
 public:
  CpuTap(Probes& probes, hk_server& shared, IntervalRecorder& recorder);
  CpuTap(const CpuTap&) = delete;
  CpuTap& operator=(const CpuTap&) = delete;
  ~CpuTap() { probes_.set_image(pid_, nullptr); }

  void take_chunk(const hk_chunk& header, std::span<const std::byte> body);
  // Once a tick.
  void regulate(double seconds, bool has_encrypted_traffic);

  // Why CPU cannot be told by key and command. Empty if it can, or may yet.
  [[nodiscard]] std::string obstacle() const;

 private:
  void send_image();

  Probes& probes_;
  hk_server& shared_;
  std::uint32_t pid_;
  IntervalRecorder& recorder_;
  ServerImage server_;
  LayoutLearner learner_;
  double image_age_seconds_ = 0;
};

}  // namespace hotkeyd

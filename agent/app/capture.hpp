#pragma once

#include <chrono>
#include <functional>
#include <optional>
#include <set>

#include "decode/decoder.hpp"
#include "kernel/probes.hpp"
#include "kernel/ring.hpp"
#include "model/sample.hpp"
#include "model/settings.hpp"

namespace hotkeyd {

// What all servers share of the way from their sockets to samples: the hooks, the ring and the
// decoder. A Tap is one server's part of it.
class Capture {
 public:
  using CpuSink = std::function<void(const hk_chunk& header, std::span<const std::byte> body)>;

  Capture(const Settings& settings, SampleSink& sink, CpuSink cpu_sink);

  // Returns how soon to drain again, at the latest.
  std::chrono::milliseconds drain();
  // Of what has been drained.
  [[nodiscard]] bool awaits_anything() const { return decoder_.awaits_anything(); }
  void end_look() { decoder_.end_look(); }
  // Stops counting, and delivers all that is under way.
  void finish();

  // Once an interval. Now and then, clears the maps of sockets that their servers closed in
  // mid-run.
  void forget_closed(const std::function<std::set<std::uint64_t>(int pid)>& open_sockets_of);

  Probes& probes() { return probes_; }
  [[nodiscard]] std::string_view hook_name() const { return probes_.hook_name(); }
  [[nodiscard]] std::optional<std::uint32_t> fixed_period() const { return fixed_period_; }
  [[nodiscard]] bool is_exact() const { return exact_; }
  [[nodiscard]] bool return_probes_are_risky() const { return return_probes_are_risky_; }

 private:
  std::size_t decode_ring();

  std::optional<std::uint32_t> fixed_period_;
  bool exact_;
  bool return_probes_are_risky_;
  CpuSink cpu_sink_;
  Decoder decoder_;
  Probes probes_;
  Ring ring_;
};

}  // namespace hotkeyd

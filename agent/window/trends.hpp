#pragma once

#include <absl/container/flat_hash_map.h>

#include <cstddef>
#include <cstdint>
#include <vector>

#include "model/snapshot.hpp"
#include "window/summary.hpp"

namespace hotkeyd {

// The recent rates of one server and of its heaviest keys, for sparklines and plots.
class Trends {
 public:
  static constexpr std::size_t kMostKeys = 64;

  void add(const Summary& interval);

  [[nodiscard]] const Trend& server() const { return server_.trend; }
  [[nodiscard]] const Trend& cpu(std::size_t part) const { return cpu_parts_.at(part).trend; }
  [[nodiscard]] std::vector<Trend> keys() const;  // the highest peak first

 private:
  struct Line {
    Trend trend;
    double fine_count = 0;  // in the steps that are open
    double coarse_count = 0;
    double standing = 0;  // its highest load, fading over the length of the plot
  };

  void follow_heaviest(const Summary& interval);
  void close_steps(double seconds);

  Line server_;
  std::array<Line, kCpuPartNames.size()> cpu_parts_;
  absl::flat_hash_map<std::uint64_t, Line> keys_;
  double fine_seconds_ = 0;
  double coarse_seconds_ = 0;
};

}  // namespace hotkeyd

#pragma once

#include "model/io_counts.hpp"

namespace hotkeyd {

// One look at one server, and the time that it stands for, which includes its window.
struct Look {
  double seconds = 0;
  IoCounts all;
  double window_seconds = 0;
  IoCounts window;
  bool probed = false;
  IoCounts owed;  // by which earlier looks fell short of the truth

  // How many requests each one in the window stands for.
  [[nodiscard]] double weight() const;
  // What the next look should make up for, given what the server did before this one.
  [[nodiscard]] IoCounts still_owed(const IoCounts& all_before) const;
  // Whether the window was far from a fair picture.
  [[nodiscard]] bool is_lumpy() const;
};

}  // namespace hotkeyd

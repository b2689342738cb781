#pragma once

#include <chrono>
#include <memory>

#include "model/snapshot.hpp"

namespace hotkeyd {

// Something drawn on the operator's terminal, by a thread of its own. While it exists it takes the
// log lines that would land there. Destroying it gives the terminal back as it was.
class Display {
 public:
  virtual ~Display() = default;
  virtual void publish(std::shared_ptr<const Snapshot> snapshot) = 0;
  // Between these two, and whenever it is a background job, the terminal is as the shell left it.
  virtual void give_up_terminal() {}
  virtual void resume() {}
};

// Each returns null where there is no terminal fit for it.
std::unique_ptr<Display> start_live_view();
std::unique_ptr<Display> start_progress_line(std::chrono::milliseconds duration);

}  // namespace hotkeyd

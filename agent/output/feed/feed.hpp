#pragma once

#include <memory>
#include <thread>

#include "model/settings.hpp"
#include "model/snapshot.hpp"

namespace hotkeyd {

// Keeps hotkey:list and hotkey:events, from a thread of its own. No call waits for the network.
class Feed {
 public:
  explicit Feed(const FeedAddress& address);
  // Gives the thread a second to withdraw this agent's keys, then leaves it behind.
  ~Feed();

  void take(const Change& change);
  void publish(const Snapshot& snapshot);
  [[nodiscard]] bool is_failing() const;

 private:
  struct Shared;

  std::shared_ptr<Shared> shared_;
  std::thread thread_;
};

}  // namespace hotkeyd

#pragma once

#include <atomic>
#include <condition_variable>
#include <deque>
#include <functional>
#include <memory>
#include <mutex>
#include <thread>

#include "model/settings.hpp"
#include "model/snapshot.hpp"

namespace hotkeyd {

// Writes the spells of each snapshot to disk, on a thread of its own. Trouble there is logged and
// tried again, and never reaches the caller.
class HistoryRecorder {
 public:
  // Capabilities belong to a thread, and this one needs root's to become the folder's owner. So
  // construct it before dropping them: it calls `drop_privileges` on its thread before it writes.
  HistoryRecorder(const HistorySettings& settings, const std::function<void()>& drop_privileges);
  // Ends the spells that are going on, and waits for that last write.
  ~HistoryRecorder() { stop(); }

  void publish(std::shared_ptr<const Snapshot> snapshot);
  [[nodiscard]] bool is_failing() const { return failing_; }

 private:
  void stop();
  void record(const HistorySettings& settings);

  std::mutex mutex_;
  std::condition_variable wake_;
  std::deque<std::shared_ptr<const Snapshot>> waiting_;
  bool stopping_ = false;
  std::atomic<bool> failing_ = false;
  std::thread thread_;
};

}  // namespace hotkeyd

#pragma once

#include <chrono>
#include <condition_variable>
#include <deque>
#include <memory>
#include <mutex>
#include <utility>

#include "base/log_diversion.hpp"
#include "model/snapshot.hpp"

namespace hotkeyd::live {

// All that passes from the agent to a thread that writes to a terminal. The lock is never held
// over a write, so a terminal that stops reading holds up nobody else.
class Inbox {
 public:
  struct Mail {
    std::shared_ptr<const Snapshot> snapshot;  // the latest; null before the first
    std::deque<log::Entry> entries;            // since the last call
    bool closed = false;
  };

  void put(std::shared_ptr<const Snapshot> snapshot) {
    const std::scoped_lock lock(mutex_);
    mail_.snapshot = std::move(snapshot);
  }

  void put(log::Entry entry) {
    const std::scoped_lock lock(mutex_);
    if (mail_.entries.size() == kMostEntries) mail_.entries.pop_front();
    mail_.entries.push_back(std::move(entry));
  }

  void close() {
    const std::scoped_lock lock(mutex_);
    mail_.closed = true;
    closing_.notify_all();
  }

  // Sleeps for `wait` first, unless closed.
  Mail take(std::chrono::milliseconds wait = {}) {
    std::unique_lock lock(mutex_);
    closing_.wait_for(lock, wait, [this] { return mail_.closed; });
    return {mail_.snapshot, std::exchange(mail_.entries, {}), mail_.closed};
  }

 private:
  static constexpr std::size_t kMostEntries = 1000;

  std::mutex mutex_;
  std::condition_variable closing_;
  Mail mail_;
};

}  // namespace hotkeyd::live

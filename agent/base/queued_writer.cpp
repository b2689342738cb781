#include "base/queued_writer.hpp"

#include <algorithm>
#include <condition_variable>
#include <csignal>
#include <deque>
#include <mutex>
#include <system_error>
#include <thread>
#include <utility>

namespace hotkeyd {
namespace {

constexpr std::chrono::seconds kStalledAfter(1);
constexpr std::chrono::seconds kLongestFlush(5);

// A new thread inherits the mask. Setting it in the thread itself would leave a gap.
class AllSignalsBlocked {
 public:
  AllSignalsBlocked() {
    sigset_t all{};
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before_);
  }
  ~AllSignalsBlocked() { pthread_sigmask(SIG_SETMASK, &before_, nullptr); }

 private:
  sigset_t before_{};
};

}  // namespace

struct QueuedWriter::State {
  State(std::size_t limit, Write writer) : most_bytes(limit), write(std::move(writer)) {}

  [[nodiscard]] bool all_written() const { return queue.empty() && !writing; }

  std::string pop() {
    std::string text = std::move(queue.front());
    queue.pop_front();
    bytes -= text.size();
    return text;
  }

  void write_next(std::unique_lock<std::mutex>& lock) {
    const std::string text = pop();
    const std::uint64_t dropped_before = dropped - std::exchange(dropped_and_told, dropped);
    writing = true;
    lock.unlock();
    write(text, dropped_before);
    lock.lock();
    writing = stalled = false;
    ++texts_written;
    changed.notify_all();
  }

  void write_until_closed() {
    for (std::unique_lock lock(mutex); !closed;) {
      if (queue.empty())
        changed.wait_for(lock, std::chrono::hours(1));  // RHEL 9's libstdc++ lacks GCC 12's wait()
      else
        write_next(lock);
    }
  }

  const std::size_t most_bytes;
  const Write write;
  std::mutex mutex;
  std::condition_variable changed;
  std::deque<std::string> queue;
  std::size_t bytes = 0;
  std::uint64_t texts_written = 0;
  std::uint64_t dropped = 0;
  std::uint64_t dropped_and_told = 0;
  bool started = false;
  bool writing = false;
  bool stalled = false;  // a flush gave up on this write, so the next need not wait for it again
  bool closed = false;
};

QueuedWriter::QueuedWriter(std::size_t most_bytes, Write write)
    : state_(std::make_shared<State>(most_bytes, std::move(write))) {}

QueuedWriter::~QueuedWriter() {
  const std::scoped_lock lock(state_->mutex);
  state_->closed = true;
  state_->changed.notify_all();
}

void QueuedWriter::start() {
  const std::scoped_lock lock(state_->mutex);
  if (state_->started) return;
  const AllSignalsBlocked blocked;
  std::thread([state = state_] { state->write_until_closed(); }).detach();
  state_->started = true;
}

void QueuedWriter::put(std::string text) {
  State& state = *state_;
  const std::scoped_lock lock(state.mutex);
  while (!state.queue.empty() && state.bytes + text.size() > state.most_bytes)
    state.dropped += std::ranges::count(state.pop(), '\n');
  state.bytes += text.size();
  state.queue.push_back(std::move(text));
  state.changed.notify_all();
}

bool QueuedWriter::wait_until_written(std::chrono::milliseconds timeout) const {
  std::unique_lock lock(state_->mutex);
  return state_->changed.wait_for(lock, timeout, [this] { return state_->all_written(); });
}

bool QueuedWriter::flush() {
  if (wait_until_written({})) return true;
  State& state = *state_;
  try {
    start();
  } catch (const std::system_error&) {
    // No thread can be had, which may be the very error that is waiting to be told.
    for (std::unique_lock lock(state.mutex); !state.queue.empty();) state.write_next(lock);
  }
  const auto deadline = std::chrono::steady_clock::now() + kLongestFlush;
  std::unique_lock lock(state.mutex);
  while (!state.all_written() && !state.stalled && std::chrono::steady_clock::now() < deadline) {
    const std::uint64_t before = state.texts_written;
    state.stalled =
        !state.changed.wait_for(lock, kStalledAfter, [&] { return state.texts_written != before; });
  }
  return state.all_written();
}

std::uint64_t QueuedWriter::dropped_lines() const {
  const std::scoped_lock lock(state_->mutex);
  return state_->dropped;
}

}  // namespace hotkeyd

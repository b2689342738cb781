#pragma once

#include <chrono>
#include <cstdint>
#include <functional>
#include <memory>
#include <string>

namespace hotkeyd {

// Hands text, in order, to a function that may block for ever, such as a write to a pipe that
// nobody reads. That function runs on a thread that is never joined, so it must own all that it
// uses.
class QueuedWriter {
 public:
  // `dropped_before` counts the lines that were dropped between the previous text and this one.
  using Write = std::function<void(const std::string& text, std::uint64_t dropped_before)>;

  QueuedWriter(std::size_t most_bytes, Write write);
  QueuedWriter(const QueuedWriter&) = delete;
  QueuedWriter& operator=(const QueuedWriter&) = delete;
  ~QueuedWriter();  // discards what is still queued

  // Starts the thread, unless it runs. It has the caller's capabilities, and takes no signal.
  void start();
  // Never waits. In a full queue the oldest text makes way, so that a last error survives.
  void put(std::string text);
  [[nodiscard]] bool wait_until_written(std::chrono::milliseconds timeout) const;
  // Waits while the reader keeps reading: up to a second for each text, and five in all. Returns
  // whether everything was written.
  bool flush();
  [[nodiscard]] std::uint64_t dropped_lines() const;

 private:
  struct State;
  std::shared_ptr<State> state_;
};

}  // namespace hotkeyd

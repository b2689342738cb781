#include <fmt/core.h>
#include <unistd.h>

#include <atomic>
#include <csignal>
#include <future>

#include "output/live/display.hpp"
#include "output/live/inbox.hpp"
#include "output/live/terminal.hpp"
#include "output/live/view.hpp"

namespace hotkeyd::live {
namespace {

constexpr std::chrono::seconds kPatience(1);
constexpr std::chrono::milliseconds kPoll(20);
constexpr std::chrono::milliseconds kWaitWhileHidden(100);
constexpr std::size_t kMostKeptLines = 20;

class LiveView : public Display {
 public:
  explicit LiveView(std::unique_ptr<Terminal> terminal)
      : terminal_(std::move(terminal)), thread_([this] { run(); }) {
    if (isatty(STDERR_FILENO))
      log::divert([this](log::Entry entry) { inbox_.put(std::move(entry)); });
  }

  ~LiveView() override {
    inbox_.close();
    const bool stalled = left_.get_future().wait_for(kPatience) != std::future_status::ready;
    if (stalled) terminal_->abandon(thread_);
    thread_.join();
    terminal_.reset();
    log::divert({});
    if (stalled) return;
    for (const log::Entry& entry : inbox_.take().entries) keep(entry);
    if (left_out_ > 0)
      log::write_verbatim(fmt::format("({} earlier warnings are left out)\n", left_out_));
    for (const std::string& line : kept_) log::write_verbatim(line);
  }

  void publish(std::shared_ptr<const Snapshot> snapshot) override {
    inbox_.put(std::move(snapshot));
  }

  void give_up_terminal() override {
    suspending_ = true;
    const auto deadline = std::chrono::steady_clock::now() + kPatience;
    while (has_screen_ && std::chrono::steady_clock::now() < deadline)
      std::this_thread::sleep_for(kPoll);
  }

  void resume() override { suspending_ = false; }

 private:
  // Returns whether it is important enough to show, and to print at the end.
  bool keep(const log::Entry& entry) {
    if (entry.level < log::Level::warning) return false;
    kept_.push_back(entry.line);
    if (kept_.size() > kMostKeptLines) {
      kept_.pop_front();
      ++left_out_;
    }
    return true;
  }

  // Returns when the user quits or the run ends.
  void interact() {
    View view;
    Size drawn;
    for (;;) {
      const bool shown = !suspending_ && in_foreground(STDIN_FILENO);
      if (!shown) {
        Terminal::leave();
        drawn = {};
      }
      has_screen_ = shown;
      const std::optional<Press> press = shown ? terminal_->read() : std::nullopt;
      if (press && !view.take(*press)) return;
      const Inbox::Mail mail = inbox_.take(shown ? std::chrono::milliseconds(0) : kWaitWhileHidden);
      for (const log::Entry& entry : mail.entries) {
        if (keep(entry)) view.warn(entry.message);
      }
      if (mail.closed) return;
      const bool changed = view.take(mail.snapshot) || press || drawn != terminal_->size();
      if (shown && changed) {
        drawn = terminal_->size();
        terminal_->draw(view.compose(drawn));
      }
    }
  }

  void run() {
    try {
      interact();
    } catch (const std::exception& error) {
      log::error(fmt::format("the live view failed: {}; try --duration 10s", error.what()));
    }
    // The agent has this signal blocked and waits for it, so it stops in its usual way.
    kill(getpid(), SIGTERM);
    Terminal::leave();
    left_.set_value();
  }

  std::unique_ptr<Terminal> terminal_;
  Inbox inbox_;
  std::deque<std::string> kept_;
  std::size_t left_out_ = 0;
  std::atomic<bool> suspending_ = false;
  std::atomic<bool> has_screen_ = true;
  std::promise<void> left_;
  std::thread thread_;
};

}  // namespace
}  // namespace hotkeyd::live

std::unique_ptr<hotkeyd::Display> hotkeyd::start_live_view() {
  if (!isatty(STDIN_FILENO) || !isatty(STDOUT_FILENO) || !live::in_foreground(STDIN_FILENO))
    return nullptr;
  log::flush();  // or earlier lines could land on the full screen
  if (auto terminal = live::Terminal::open())
    return std::make_unique<live::LiveView>(std::move(terminal));
  log::warning(
      "TERM names no full-screen terminal, so changes are logged; for the live view, "
      "set TERM=xterm");
  return nullptr;
}

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <thread>

#include "base/units.hpp"
#include "output/live/display.hpp"
#include "output/live/inbox.hpp"
#include "output/live/terminal.hpp"
#include "output/report/words.hpp"

namespace hotkeyd::live {
namespace {

constexpr std::chrono::milliseconds kRedrawEvery(200);
constexpr std::size_t kBarColumns = 12;

std::string findings(const Snapshot& snapshot) {
  if (snapshot.servers.empty()) return "no server found yet";
  double rate = 0;
  std::size_t hot = 0;
  bool blind = false;
  for (const ServerView& server : snapshot.servers) {
    rate += ratio(server.commands, server.seconds);
    hot += server.findings.size();
    blind = blind || server.is_partly_unseen();
  }
  return fmt::format("{} commands/s{}{}", format_count(rate),
                     hot > 0 ? fmt::format(", {} hot", hot) : "", blind ? ", some unseen" : "");
}

class ProgressLine : public Display {
 public:
  explicit ProgressLine(std::chrono::milliseconds duration)
      : seconds_(std::chrono::duration<double>(duration).count()), thread_([this] { run(); }) {
    log::divert([this](log::Entry entry) { inbox_.put(std::move(entry)); });
  }

  ~ProgressLine() override {
    inbox_.close();
    thread_.join();
    log::divert({});
    for (const log::Entry& entry : inbox_.take().entries) log::write_verbatim(entry.line);
  }

  void publish(std::shared_ptr<const Snapshot> snapshot) override {
    inbox_.put(std::move(snapshot));
  }

 private:
  [[nodiscard]] std::string text(const Snapshot& snapshot) const {
    const double done = std::min(snapshot.duration_seconds, seconds_);
    const std::string bar(static_cast<std::size_t>(kBarColumns * ratio(done, seconds_)), '#');
    // A line that wraps cannot be erased.
    return fmt::format("[{:.<{}}] {:.0f} of {:.0f} s, {}; Ctrl-C reports now", bar, kBarColumns,
                       done, seconds_, findings(snapshot))
        .substr(0, size_of_terminal(STDERR_FILENO).width - 1);
  }

  // Erases with spaces, which needs no knowledge of the terminal.
  void run() {
    std::string shown;
    for (bool closed = false; !closed;) {
      const Inbox::Mail mail = inbox_.take(kRedrawEvery);
      closed = mail.closed;
      // A terminal that has stalled gets no more drawings, which would crowd out the log's lines.
      const bool wanted =
          mail.snapshot && !closed && !log::is_behind() && in_foreground(STDERR_FILENO);
      std::string next = wanted ? text(*mail.snapshot) : "";
      if (next == shown && mail.entries.empty()) continue;
      std::string output = shown.empty() ? "" : fmt::format("\r{:{}}\r", "", shown.size());
      for (const log::Entry& entry : mail.entries) output += entry.line;
      shown = std::move(next);
      log::write_verbatim(output + shown);
    }
  }

  double seconds_;
  Inbox inbox_;
  std::thread thread_;
};

}  // namespace
}  // namespace hotkeyd::live

std::unique_ptr<hotkeyd::Display> hotkeyd::start_progress_line(std::chrono::milliseconds duration) {
  if (!isatty(STDERR_FILENO)) return nullptr;
  return std::make_unique<live::ProgressLine>(duration);
}

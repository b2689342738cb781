#include "output/history/history_recorder.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <future>

#include "base/log.hpp"
#include "output/history/history_writer.hpp"

namespace hotkeyd {
namespace {

using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;

constexpr auto kUpdateEvery = 5s;  // the most of a spell's end that kill -9 can lose
constexpr auto kRetryAfter = 2s;
constexpr auto kTidyEvery = 1min;
// A snapshot repeats two minutes of spells, so a slow disk loses little by missing some.
constexpr std::size_t kMostWaiting = 4;

// Decides when to write, and reports trouble once.
class PacedWriter {
 public:
  explicit PacedWriter(const HistorySettings& settings) : writer_(settings) {}

  void take(const Snapshot& snapshot) { lost_ += ledger_.take(snapshot); }

  void write_if_due() {
    Clock::duration pause = kTidyEvery;
    for (const auto& [identity, entry] : ledger_.entries()) {
      if (entry.spell.is_going_on()) pause = std::min<Clock::duration>(pause, kUpdateEvery);
      if (entry.unwritten) pause = 0s;
    }
    if (!trouble_.empty()) pause = kRetryAfter;
    if (!last_try_ || Clock::now() - *last_try_ >= pause) write();
  }

  [[nodiscard]] bool is_failing() const { return !trouble_.empty(); }

  void finish() {
    ledger_.end_all();
    const auto unwritten = [](const auto& item) { return item.second.unwritten; };
    if (std::ranges::any_of(ledger_.entries(), unwritten)) write();
  }

 private:
  void write() {
    try {
      writer_.write(ledger_);
      if (!std::exchange(trouble_, "").empty())
        log::info(fmt::format("the history is being written again; spells lost: {}",
                              std::exchange(lost_, 0)));
    } catch (const std::exception& error) {
      if (std::exchange(trouble_, error.what()) != error.what())
        log::warning(fmt::format("{} (detection goes on, and hotkeyd keeps trying)", trouble_));
    }
    last_try_ = Clock::now();
  }

  history::SpellLedger ledger_;
  history::HistoryWriter writer_;
  std::optional<Clock::time_point> last_try_;
  std::string trouble_;
  std::size_t lost_ = 0;
};

}  // namespace

HistoryRecorder::HistoryRecorder(const HistorySettings& settings,
                                 const std::function<void()>& drop_privileges) {
  std::packaged_task<void()> settle([&] {
    history::act_as_owner(settings.directory);
    drop_privileges();
  });
  std::future<void> settled = settle.get_future();
  thread_ = std::thread([this, settings, settle = std::move(settle)]() mutable {
    settle();
    record(settings);
  });
  try {
    settled.get();
  } catch (...) {
    stop();
    throw;
  }
}

void HistoryRecorder::stop() {
  {
    const std::scoped_lock lock(mutex_);
    stopping_ = true;
  }
  wake_.notify_one();
  thread_.join();
}

void HistoryRecorder::publish(std::shared_ptr<const Snapshot> snapshot) {
  const std::scoped_lock lock(mutex_);
  if (waiting_.size() == kMostWaiting) waiting_.pop_front();
  waiting_.push_back(std::move(snapshot));
  wake_.notify_one();
}

void HistoryRecorder::record(const HistorySettings& settings) {
  PacedWriter writer(settings);
  for (bool last = false; !last;) {
    std::deque<std::shared_ptr<const Snapshot>> snapshots;
    {
      std::unique_lock lock(mutex_);
      wake_.wait_for(lock, kTidyEvery, [&] { return stopping_ || !waiting_.empty(); });
      snapshots.swap(waiting_);
      last = stopping_;
    }
    for (const auto& snapshot : snapshots) writer.take(*snapshot);
    if (!snapshots.empty() && !last) writer.write_if_due();
    failing_ = writer.is_failing();
  }
  writer.finish();
}

}  // namespace hotkeyd

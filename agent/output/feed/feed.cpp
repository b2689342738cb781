#include "output/feed/feed.hpp"

#include <fmt/core.h>

#include <condition_variable>
#include <csignal>
#include <mutex>

#include "base/log.hpp"
#include "output/feed/publisher.hpp"

namespace hotkeyd {
namespace {

using Clock = std::chrono::steady_clock;

constexpr std::chrono::seconds kRepeat{2};
constexpr std::chrono::milliseconds kRetry{500};
// Changes that come together share a call, which also caps the rate of calls.
constexpr std::chrono::milliseconds kGap{25};
constexpr std::chrono::seconds kFarewell{1};

void log_outcome(const FeedAddress& address, const std::optional<std::string>& trouble) {
  const std::string place = fmt::format("the feed at {} port {}", address.host, address.port);
  if (trouble)
    log::warning(fmt::format("cannot publish to {}: {}", place, *trouble));
  else
    log::info("publishing to " + place);
}

}  // namespace

// The thread owns a share, because it outlives the Feed if it is stuck in a name lookup.
struct Feed::Shared {
  void run(const FeedAddress& address);

  std::mutex mutex;
  std::condition_variable changed;
  feed::Outbox outbox;
  bool failing = false;
  bool stopping = false;
  bool stopped = false;
};

void Feed::Shared::run(const FeedAddress& address) {
  // Above all SIGPIPE, which hiredis would raise on a closed connection.
  sigset_t signals;
  sigfillset(&signals);
  pthread_sigmask(SIG_BLOCK, &signals, nullptr);

  feed::Publisher publisher(address);
  std::optional<std::string> trouble = "";  // like no outcome, so the first one is logged
  auto next_repeat = Clock::now();
  std::unique_lock lock(mutex);
  while (!stopping) {
    const bool repeat = trouble || Clock::now() >= next_repeat;
    if (repeat) next_repeat = Clock::now() + kRepeat;
    feed::Update update = outbox.collect(WallTime::clock::now(), repeat);
    lock.unlock();
    const auto outcome = publisher.deliver(std::move(update));
    lock.lock();
    failing = outcome.has_value();
    if (stopping) break;
    if (outcome != trouble) {
      lock.unlock();
      log_outcome(address, outcome);
      lock.lock();
    }
    trouble = outcome;
    changed.wait_for(lock, trouble ? kRetry : kGap, [&] { return stopping; });
    if (!trouble)
      changed.wait_until(lock, next_repeat, [&] { return stopping || outbox.has_news(); });
  }
  feed::Update last = outbox.collect(WallTime::clock::now(), false);
  last.claims.clear();
  lock.unlock();
  if (!trouble) publisher.deliver(std::move(last));
  lock.lock();
  stopped = true;
  changed.notify_all();
}

Feed::Feed(const FeedAddress& address)
    : shared_(std::make_shared<Shared>()), thread_(&Shared::run, shared_, address) {}

Feed::~Feed() {
  std::unique_lock lock(shared_->mutex);
  shared_->stopping = true;
  shared_->changed.notify_all();
  const bool stopped = shared_->changed.wait_for(lock, kFarewell, [&] { return shared_->stopped; });
  lock.unlock();
  if (stopped)
    thread_.join();
  else
    thread_.detach();
}

bool Feed::is_failing() const {
  const std::scoped_lock lock(shared_->mutex);
  return shared_->failing;
}

void Feed::take(const Change& change) {
  const std::scoped_lock lock(shared_->mutex);
  shared_->outbox.take(change);
  shared_->changed.notify_all();
}

void Feed::publish(const Snapshot& snapshot) {
  const std::scoped_lock lock(shared_->mutex);
  shared_->outbox.refresh(snapshot);
  if (shared_->outbox.has_news()) shared_->changed.notify_all();
}

}  // namespace hotkeyd

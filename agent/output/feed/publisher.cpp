#include "output/feed/publisher.hpp"

#include <fmt/core.h>

#include "base/failure.hpp"
#include "output/feed/names.hpp"

namespace hotkeyd::feed {
namespace {

constexpr const char* kScript =
#include "update_script.inc"
    ;

}  // namespace

std::vector<std::string> Publisher::script_call(const Update& update,
                                                std::chrono::milliseconds deadline) {
  std::vector<std::string> words{"EVAL", kScript};
  const auto add = [&](const auto&... values) {
    (words.push_back(fmt::format("{}", values)), ...);
  };
  add(kOwnKeys.size());
  for (const std::string_view key : kOwnKeys) add(key);
  add(sender_.agent, deadline.count(), kChannel);

  add(update.claims.size());
  for (const auto& [key, claim] : update.claims) add(key, claim.spell, claim.score);
  auto released = delivered_;
  std::erase_if(released, [&](const auto& entry) { return update.claims.contains(entry.first); });
  add(released.size());
  for (const auto& [key, claim] : released) add(key);
  add(update.events.size());
  for (const Event& event : update.events) add(event_json(event, sender_));
  return words;
}

std::optional<std::string> Publisher::deliver(Update update) {
  const auto start = std::chrono::steady_clock::now();
  try {
    if (!link_) link_.emplace(address_);
    // A stalled server runs what is in its socket when it wakes, long after we have given up.
    const auto deadline = link_->server_time() + Link::kTimeout;
    // Looking up a name has no timeout of ours, and events go stale meanwhile.
    if (std::chrono::steady_clock::now() - start > Link::kTimeout) update.events.clear();
    link_->call(script_call(update, deadline));
  } catch (const Failure& failure) {
    link_.reset();
    return failure.what();
  }
  delivered_ = std::move(update.claims);
  return std::nullopt;
}

}  // namespace hotkeyd::feed

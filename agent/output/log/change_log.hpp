#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <string>
#include <string_view>

#include "base/log.hpp"
#include "model/snapshot.hpp"

namespace hotkeyd {

// One log line when a key changes state, and one when a server turns blind or recovers.
class ChangeLog {
 public:
  using Sink = std::function<void(log::Level, std::string_view)>;

  explicit ChangeLog(Naming naming, Sink sink = log::write);

  void write(const Change& change);
  void watch_coverage(const Snapshot& snapshot);

 private:
  enum class Sight : std::uint8_t { clear, blind, silent };

  struct Watch {
    Sight logged = Sight::clear;
    Sight latest = Sight::clear;
    WallTime latest_since;
  };

  void follow(Watch& watch, const ServerView& server, WallTime now);

  Naming naming_;
  Sink sink_;
  std::map<std::string, Watch> watches_;  // by server
};

}  // namespace hotkeyd

#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <string>
#include <string_view>

#include "base/log.hpp"
#include "model/snapshot.hpp"

namespace hotkeyd {

// One log line when a subject changes state, and when a server's status or coverage changes.
class ChangeLog {
 public:
  using Sink = std::function<void(log::Level, std::string_view)>;

  explicit ChangeLog(Naming naming, Sink sink = log::write);

  void write(const Change& change);
  void watch(const Snapshot& snapshot);

 private:
  enum class Sight : std::uint8_t { clear, blind, silent };

  // A value is logged once it has held for a while.
  template <typename Value>
  struct Settling {
    Value logged;
    Value latest = logged;
    WallTime since;

    bool settles(Value value, WallTime now, std::chrono::seconds hold);
  };
  struct Watch {
    Settling<Status> status{Status::calm};
    Settling<Sight> sight{Sight::clear};
  };

  void follow_status(Watch& watch, const ServerView& server, WallTime now);
  void follow_coverage(Watch& watch, const ServerView& server, WallTime now);

  Naming naming_;
  Sink sink_;
  std::map<std::string, Watch> watches_;  // by server
};

}  // namespace hotkeyd

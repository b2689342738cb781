#pragma once

#include <string>
#include <vector>

#include "model/spell.hpp"
#include "names/key_name.hpp"

namespace hotkeyd {

struct ClientShare {
  std::string address;  // printable
  double share = 0;     // of its accesses or, if it was costly, of its CPU
};

// A hot spell, as the history holds it.
struct PastSpell {
  std::string server;  // the label; printable
  Kind kind = Kind::key;
  KeyName name;
  WallTime start;
  bool since_before = false;
  WallTime last_seen;  // its end, unless it is going on
  State state = State::unwatched;
  Rates peaks{};
  double stall_seconds = 0;  // the longest
  Reasons reasons;
  std::vector<KeyName> keys;         // the leading ones, unless it is a key itself
  std::vector<ClientShare> clients;  // largest first
  std::string advice;                // printable

  [[nodiscard]] bool is_going_on() const { return state == State::hot; }
  [[nodiscard]] double seconds() const {
    return std::chrono::duration<double>(last_seen - start).count();
  }
};

}  // namespace hotkeyd

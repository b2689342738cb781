#pragma once

#include <string>
#include <vector>

#include "model/verdict.hpp"
#include "names/key_name.hpp"

namespace hotkeyd {

struct ClientShare {
  std::string address;  // printable
  double share = 0;     // of the key's accesses
};

// A hot spell, as the history holds it.
struct PastSpell {
  std::string server;  // the label; printable
  KeyName key;
  WallTime start;
  WallTime last_seen;  // its end, unless it is going on
  bool going_on = false;
  bool cooled = false;  // false if it ended only because nothing watched it any longer
  double peak_qps = 0;
  double peak_bytes_per_second = 0;
  std::vector<Reason> reasons;
  std::vector<ClientShare> clients;  // largest first
  std::string advice;                // printable

  [[nodiscard]] const char* state() const {
    if (going_on) return "hot";
    return cooled ? "cooled" : "unwatched";
  }
  [[nodiscard]] double seconds() const {
    return std::chrono::duration<double>(last_seen - start).count();
  }
};

}  // namespace hotkeyd

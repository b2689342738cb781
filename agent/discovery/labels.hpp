#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <string>

#include "discovery/server_process.hpp"

namespace hotkeyd {

// What a server can be told from others by. None of it changes when the server restarts.
struct Whereabouts {
  std::string base;     // the port, or a Unix socket's path
  std::string address;  // that it is bound to; empty for every address
  // Empty on the host. Elsewhere, the best name first: that of its network namespace, its
  // container's host name, its control group, its working directory.
  std::array<std::string, 4> place;

  auto operator<=>(const Whereabouts&) const = default;
};

Whereabouts whereabouts_of(const ServerProcess& process);

// Gives each server the shortest `server` label that tells it from the others.
class Labels {
 public:
  // Both are by process id. A new server can lengthen the label of one that was alone.
  std::map<int, std::string> assign(const std::map<int, Whereabouts>& servers);

 private:
  struct Given {
    std::string wanted;
    std::string label;  // with a number, if a twin has the wanted one
  };

  std::map<int, Given> given_;
  // So that a server keeps its long label while its namesakes are down.
  std::map<Whereabouts, std::string> qualified_;
};

}  // namespace hotkeyd

#include "output/log/service_notice.hpp"

#include <fmt/core.h>
#include <systemd/sd-daemon.h>

#include <algorithm>
#include <string>

#include "output/report/blindness.hpp"

namespace hotkeyd::service_notice {
namespace {

std::string status_line(const Snapshot& snapshot) {
  int watched = 0;
  int partly_unseen = 0;
  std::ptrdiff_t hot_keys = 0;
  for (const ServerView& server : snapshot.servers) {
    if (!server.up) continue;
    ++watched;
    if (server.uses_io_uring || unseen_share(server) >= kMaterialShare) ++partly_unseen;
    hot_keys += std::ranges::count_if(server.spells, [](const Spell& spell) { return !spell.end; });
  }
  if (watched == 0) return "No server found";
  std::string line = fmt::format("Servers: {}", watched);
  if (hot_keys > 0 || partly_unseen == 0) line += fmt::format(", hot keys: {}", hot_keys);
  if (partly_unseen > 0) line += fmt::format(", with unseen traffic: {}", partly_unseen);
  return line;
}

}  // namespace

void ready() { sd_notify(0, "READY=1"); }

void alive() { sd_notify(0, "WATCHDOG=1"); }

void show(const Snapshot& snapshot) { sd_notify(0, ("STATUS=" + status_line(snapshot)).c_str()); }

void stopping() { sd_notify(0, "STOPPING=1\nSTATUS="); }

}  // namespace hotkeyd::service_notice

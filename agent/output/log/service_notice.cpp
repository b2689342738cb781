#include "output/log/service_notice.hpp"

#include <fmt/core.h>
#include <systemd/sd-daemon.h>

#include <algorithm>
#include <cstdlib>
#include <string>

#include "base/queued_writer.hpp"
#include "output/report/blindness.hpp"

namespace hotkeyd::service_notice {
namespace {

constexpr std::size_t kQueueBytes = 4096;

// sd_notify waits while the manager's socket is full.
QueuedWriter& writer() {
  static QueuedWriter instance(
      kQueueBytes, [](const std::string& notice, std::uint64_t) { sd_notify(0, notice.c_str()); });
  return instance;
}

void send(std::string notice) {
  if (std::getenv("NOTIFY_SOCKET") == nullptr) return;
  writer().put(std::move(notice));
  writer().start();
}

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

void ready() { send("READY=1"); }

void alive() { send("WATCHDOG=1"); }

void show(const Snapshot& snapshot) { send("STATUS=" + status_line(snapshot)); }

void stopping() { send("STOPPING=1\nSTATUS="); }

void flush() { writer().flush(); }

}  // namespace hotkeyd::service_notice

#include "output/log/service_notice.hpp"

#include <fmt/core.h>
#include <systemd/sd-daemon.h>

#include <algorithm>
#include <cstdlib>
#include <string>

#include "base/queued_writer.hpp"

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
  const ServerView* worst = nullptr;
  int watched = 0;
  int partly_unseen = 0;
  std::size_t hot_keys = 0;
  for (const ServerView& server : snapshot.servers) {
    if (!server.up) continue;
    ++watched;
    if (server.uses_io_uring || server.is_partly_unseen()) ++partly_unseen;
    hot_keys += server.keys_that_are(State::hot);
    if (!worst || trouble_of(server) > trouble_of(*worst)) worst = &server;
  }
  if (!worst) return "No server found";
  std::string line = fmt::format("Servers: {}", watched);
  if (hot_keys > 0 || partly_unseen == 0) line += fmt::format(", hot keys: {}", hot_keys);
  if (partly_unseen > 0) line += fmt::format(", with unseen traffic: {}", partly_unseen);
  if (worst->status <= Status::hot) line += fmt::format("; status: {}", name_of(worst->status));
  return line;
}

}  // namespace

void ready() { send("READY=1"); }

void alive() { send("WATCHDOG=1"); }

void show(const Snapshot& snapshot) { send("STATUS=" + status_line(snapshot)); }

void stopping() { send("STOPPING=1\nSTATUS="); }

void flush() { writer().flush(); }

}  // namespace hotkeyd::service_notice

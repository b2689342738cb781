#include "output/http/http_routes.hpp"

#include <arpa/inet.h>
#include <strings.h>

#include <algorithm>
#include <array>

#include "base/failure.hpp"
#include "output/page/page.hpp"
#include "output/report/json_report.hpp"

namespace hotkeyd {
namespace {

constexpr std::chrono::seconds kStaleAfter{5};
constexpr const char* kJson = "application/json";
constexpr std::string_view kHistoryPath = "/api/v1/history";
// These tell of keys that are not hot, and of clients.
constexpr auto kRestrictedPaths = std::to_array<std::string_view>(
    {"/", "/api/v1/report", "/api/v1/servers", "/api/v1/server", kHistoryPath});

bool is_loopback(const std::string& address) {
  in_addr v4{};
  if (inet_pton(AF_INET, address.c_str(), &v4) == 1) {
    return ntohl(v4.s_addr) >> IN_CLASSA_NSHIFT == IN_LOOPBACKNET;
  }
  in6_addr v6{};
  return inet_pton(AF_INET6, address.c_str(), &v6) == 1 && IN6_IS_ADDR_LOOPBACK(&v6);
}

// A web page can point its own domain at 127.0.0.1, but it cannot forge the Host header. Any port
// is fine, since an SSH tunnel changes it.
bool names_this_host(std::string_view header) {
  const std::string host(header.starts_with('[') ? header.substr(1, header.find(']') - 1)
                                                 : header.substr(0, header.find(':')));
  return strcasecmp(host.c_str(), "localhost") == 0 || is_loopback(host);
}

HttpResponse one_server(const Snapshot& snapshot, std::string_view name, Naming naming) {
  const auto server = std::ranges::find(snapshot.servers, name, &ServerView::server);
  if (server == snapshot.servers.end()) {
    return {404, "No such server; give ?name= one of those in /api/v1/servers.\n"};
  }
  return {200, json_server_view(snapshot, *server, naming), kJson};
}

}  // namespace

HttpRoutes::HttpRoutes(const ListenAddress& address, bool web, Naming naming, HistorySource history)
    : loopback_(is_loopback(address.host)),
      web_(web),
      naming_(naming),
      history_(std::move(history)),
      metrics_(naming) {}

void HttpRoutes::publish(std::shared_ptr<const Snapshot> snapshot, SteadyTime now) {
  const std::scoped_lock lock(mutex_);
  snapshot_.swap(snapshot);  // the old one is freed after the lock is released
  published_ = now;
}

std::shared_ptr<const Snapshot> HttpRoutes::fresh_snapshot(SteadyTime now) {
  const std::scoped_lock lock(mutex_);
  return now - published_ < kStaleAfter ? snapshot_ : nullptr;
}

bool HttpRoutes::reads_disk(std::string_view path) { return path == kHistoryPath; }

HttpResponse HttpRoutes::recorded_spells() const {
  if (!history_) return {404, "This run keeps no history.\n"};
  try {
    return {200, history_(), kJson};
  } catch (const Failure& failure) {
    return {503, std::string(failure.what()) + '\n'};
  }
}

HttpResponse HttpRoutes::answer(const HttpRequest& request, SteadyTime now) {
  if (request.method != "GET" && request.method != "HEAD") {
    return {405, "This method is not allowed; use GET or HEAD.\n"};
  }
  const std::string_view path = request.path;
  const bool restricted = std::ranges::find(kRestrictedPaths, path) != kRestrictedPaths.end();
  if (!restricted && path != "/metrics" && path != "/healthz") {
    return {404, "No such page; try /, /metrics, /healthz or /api/v1/report.\n"};
  }
  if (restricted && !loopback_ && !web_) {
    return {404,
            "Off loopback, only /metrics and /healthz are served; start hotkeyd with --web.\n"};
  }
  if (restricted && loopback_ && !names_this_host(request.host)) {
    return {403, "The Host header names another host; use localhost or a loopback address.\n"};
  }
  if (path == "/") return {200, live_page(), "text/html; charset=utf-8"};
  if (path == kHistoryPath) return recorded_spells();

  // Frozen figures would pass for current ones.
  const std::shared_ptr<const Snapshot> snapshot = fresh_snapshot(now);
  if (!snapshot) return {503, "The agent has no fresh figures; if this lasts, read its log.\n"};
  if (path == "/api/v1/report") return {200, json_report(*snapshot, naming_), kJson};
  if (path == "/api/v1/servers") return {200, json_overview(*snapshot, naming_), kJson};
  if (path == "/api/v1/server") return one_server(*snapshot, request.name, naming_);
  if (path == "/healthz") return {200, "ok\n"};
  return {200, metrics_.scrape(*snapshot, read_agent_facts(), now),
          "text/plain; version=0.0.4; charset=utf-8"};
}

}  // namespace hotkeyd

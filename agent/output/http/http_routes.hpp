#pragma once

#include <functional>
#include <memory>
#include <mutex>
#include <string>
#include <string_view>

#include "model/settings.hpp"
#include "model/snapshot.hpp"
#include "output/metrics/metrics.hpp"

namespace hotkeyd {

struct HttpRequest {
  std::string_view method;
  std::string_view path;
  std::string_view host = "localhost";  // the Host header
  std::string_view name = {};           // the query's "name", decoded
};

struct HttpResponse {
  int status = 200;
  std::string body;
  const char* content_type = "text/plain; charset=utf-8";
};

// Gives the recorded spells as JSON, or throws Failure. Called on the HTTP threads; empty in a run
// that keeps no history.
using HistorySource = std::function<std::string()>;

// What each request is answered with, apart from any socket. Safe to call from several threads.
class HttpRoutes {
 public:
  HttpRoutes(const ListenAddress& address, bool web, Naming naming, HistorySource history = {});

  void publish(std::shared_ptr<const Snapshot> snapshot, SteadyTime now);
  HttpResponse answer(const HttpRequest& request, SteadyTime now);
  // Such an answer can take as long as the disk does.
  static bool reads_disk(std::string_view path);

 private:
  std::shared_ptr<const Snapshot> fresh_snapshot(SteadyTime now);
  [[nodiscard]] HttpResponse recorded_spells() const;

  bool loopback_;
  bool web_;
  Naming naming_;
  HistorySource history_;
  Metrics metrics_;

  std::mutex mutex_;  // guards the two below, and is never held while rendering
  std::shared_ptr<const Snapshot> snapshot_;
  SteadyTime published_;
};

}  // namespace hotkeyd

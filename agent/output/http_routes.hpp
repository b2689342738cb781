#pragma once

#include <memory>
#include <mutex>
#include <string>
#include <string_view>

#include "model/settings.hpp"
#include "model/snapshot.hpp"
#include "output/metrics.hpp"

namespace hotkeyd {

struct HttpRequest {
  std::string_view method;
  std::string_view path;
  std::string_view host = "localhost";  // the Host header
};

struct HttpResponse {
  int status = 200;
  std::string body;
  const char* content_type = "text/plain; charset=utf-8";
};

// What each request is answered with, apart from any socket. Safe to call from several threads.
class HttpRoutes {
 public:
  HttpRoutes(const ListenAddress& address, bool web, Naming naming);

  void publish(std::shared_ptr<const Snapshot> snapshot, SteadyTime now);
  HttpResponse answer(const HttpRequest& request, SteadyTime now);

 private:
  std::shared_ptr<const Snapshot> fresh_snapshot(SteadyTime now);

  bool loopback_;
  bool web_;
  Naming naming_;
  Metrics metrics_;

  std::mutex mutex_;  // guards the two below, and is never held while rendering
  std::shared_ptr<const Snapshot> snapshot_;
  SteadyTime published_;
};

}  // namespace hotkeyd

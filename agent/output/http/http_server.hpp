#pragma once

#include <cstdint>
#include <memory>

#include "base/failure.hpp"
#include "model/settings.hpp"
#include "model/snapshot.hpp"
#include "output/http/http_routes.hpp"

namespace hotkeyd {

// Something else already listens on the address.
class PortBusy : public Failure {
 public:
  using Failure::Failure;
};

// Serves HttpRoutes on threads of its own, which inherit the constructing thread's signal mask.
class HttpServer {
 public:
  // Throws PortBusy, or Failure when the address cannot be used for another reason.
  HttpServer(const ListenAddress& address, bool web, Naming naming, HistorySource history = {});
  HttpServer(const HttpServer&) = delete;
  HttpServer& operator=(const HttpServer&) = delete;
  ~HttpServer();

  // Never waits for a request to be answered.
  void publish(std::shared_ptr<const Snapshot> snapshot);

  // The port in use, which the kernel chose if the address had 0.
  [[nodiscard]] std::uint16_t port() const;

 private:
  class Service;

  HttpRoutes routes_;
  std::unique_ptr<Service> service_;
};

}  // namespace hotkeyd

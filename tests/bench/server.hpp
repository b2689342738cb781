#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "process.hpp"
#include "tls.hpp"
#include "workload.hpp"

struct redisContext;

namespace hotkeyd::bench {

// A blocking client connection.
class Connection {
 public:
  explicit Connection(redisContext* context);

  bool connected() const;
  int descriptor() const;
  void send(const std::vector<std::string>& command);
  // Flushes what was sent and awaits one reply. Returns its text, or throws if it is an error.
  std::string receive();
  std::string call(const std::vector<std::string>& command);

 private:
  std::unique_ptr<redisContext, void (*)(redisContext*)> context_;
};

// A private Redis on loopback that holds every key of a workload and saves nothing.
class Server {
 public:
  // With a certificate, it has a TLS port too.
  Server(const std::string& program, const Workload& workload, std::optional<int> core = {},
         const Certificate* certificate = nullptr);

  const Process& process() const { return process_; }
  int port() const { return port_; }
  // Its reads and writes so far.
  double socket_calls() const;
  // For TLS, the handshake is left to a TlsSession.
  Connection connect(Transport transport = Transport::tcp) const;

 private:
  void await_start();
  void fill(const Workload& workload) const;

  int port_;
  int tls_port_;
  std::string socket_path_;
  Output log_;
  Process process_;
};

}  // namespace hotkeyd::bench

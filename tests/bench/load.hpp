#pragma once

#include <poll.h>

#include <cstdint>
#include <string>
#include <vector>

#include "server.hpp"

namespace hotkeyd::bench {

// Drives a workload against one server. To outrun Redis it parses and formats nothing: it writes
// slices of a stream made beforehand, and counts the bytes that come back.
class Load {
 public:
  // The stream repeats after `stream_requests`.
  Load(const Server& server, const Workload& workload, std::size_t stream_requests = 2'000'000);

  // Keeps every connection busy for that long, then awaits the last replies. Each connection
  // sends at least one pipeline. Returns the number of commands.
  std::uint64_t run(Seconds length);

 private:
  void send_pipeline(std::size_t connection);
  bool receive_pipeline(std::size_t connection);

  std::size_t depth_;
  std::size_t pipeline_size_;
  std::size_t replies_size_;
  std::string stream_;
  std::size_t position_ = 0;
  std::vector<Connection> connections_;
  std::vector<TlsSession> sessions_;  // empty without TLS
  std::vector<pollfd> sockets_;
  std::vector<std::size_t> awaited_bytes_;
  std::vector<char> replies_;
};

}  // namespace hotkeyd::bench

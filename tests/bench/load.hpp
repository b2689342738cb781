#pragma once

#include <poll.h>

#include <cstdint>
#include <utility>
#include <vector>

#include "server.hpp"

namespace hotkeyd::bench {

// Drives a workload against one server. To outrun Redis it parses and formats nothing: it writes
// slices of a stream made beforehand, and counts the bytes that come back.
class Load {
 public:
  // The stream repeats, and must outlive this.
  Load(const Server& server, const Workload& workload, const Stream& stream);

  // Keeps every connection busy for that long, then awaits the last replies. Each connection
  // sends at least one pipeline. Returns the number of commands.
  std::uint64_t run(Seconds length);

  // Each covers the time since it was last called.
  std::uint64_t take_planted() { return std::exchange(planted_, 0); }
  std::vector<double> take_round_trip_seconds() { return std::exchange(round_trips_, {}); }

 private:
  struct Client {
    Connection connection{nullptr};
    std::optional<TlsSession> session;
    std::size_t awaited_bytes = 0;
    Clock::time_point sent;
  };

  void connect(std::size_t index);
  void send_pipeline(std::size_t index);
  bool receive_pipeline(std::size_t index);

  const Server& server_;
  Workload workload_;
  const Stream& stream_;
  std::size_t next_pipeline_ = 0;
  std::vector<Client> clients_;
  std::vector<pollfd> sockets_;
  std::vector<char> replies_;
  std::uint64_t planted_ = 0;
  std::vector<double> round_trips_;
};

}  // namespace hotkeyd::bench

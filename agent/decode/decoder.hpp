#pragma once

#include <absl/container/flat_hash_map.h>
#include <absl/container/flat_hash_set.h>

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>

#include "decode/conversation.hpp"
#include "model/sample.hpp"

namespace hotkeyd {

// Turns the ring's chunks into samples. It decides when a connection's requests are believed, how
// long they wait for replies, and what gives way when memory is short.
class Decoder {
 public:
  static constexpr std::size_t kMostConnections = 14'000;
  static constexpr std::size_t kMostWaitingBytes = 12 << 20;

  explicit Decoder(SampleSink& sink, std::size_t most_waiting_bytes = kMostWaitingBytes)
      : sink_(sink), most_waiting_bytes_(most_waiting_bytes) {}

  void take_chunk(std::span<const std::byte> chunk);
  // Deals with requests whose replies are late.
  void expire(std::uint64_t now_ns);
  // Whether a request has yet to end, or to get a reply that is due at once.
  [[nodiscard]] bool awaits_anything() const;
  // The hook has been taken off, so nothing that waits will be completed.
  void end_look();
  // Before a final report: accounts for everything that waits.
  void finish(std::uint64_t now_ns);

  [[nodiscard]] std::size_t connections() const { return connections_.size(); }
  [[nodiscard]] std::size_t waiting_bytes() const { return waiting_bytes_; }

 private:
  struct Connection {
    Client client;
    std::unique_ptr<Conversation> conversation;  // only while something waits
    std::uint64_t last_seen_ns = 0;
    std::uint32_t draw = 0;
    std::uint32_t counted_bytes = 0;
    std::uint16_t next_sequence = 0;
    bool believed = false;  // its requests are not bytes inside a value
    bool aligned = false;
    bool closed = false;
    bool out_of_step = false;  // requests or replies are missing until the kernel next settles
  };

  Connection& connection_for(const hk_chunk& header);
  Conversation::Context context_of(Connection& connection);
  static bool believes(const Connection& connection);
  void give_up(Connection& connection);
  void discard(Connection& connection);
  void break_off(Connection& connection);
  void close(Connection& connection);
  void age(Connection& connection, std::uint64_t now_ns, bool final);
  void update_accounts(std::uint64_t id, Connection& connection);
  void shed_waiting_bytes();
  void forget_old_connections();

  SampleSink& sink_;
  std::size_t most_waiting_bytes_;
  absl::flat_hash_map<std::uint64_t, Connection> connections_;
  absl::flat_hash_set<std::uint64_t> waiting_;
  std::vector<std::unique_ptr<Conversation>> spare_;
  std::size_t waiting_bytes_ = 0;
};

}  // namespace hotkeyd

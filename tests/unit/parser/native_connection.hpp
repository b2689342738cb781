#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "model/sample.hpp"
#include "unit/parser/native_parser.h"

namespace hotkeyd {

class Decoder;

struct SeenKey {
  std::string captured;
  std::uint32_t length = 0;
  std::uint32_t bytes_out = 0;
  Outcome outcome = Outcome::unknown;
};

struct SeenRequest : RequestSample {
  std::string name_of_client;  // outlives `client_name`
  std::vector<SeenKey> keys;
};

// The real decoder, and all that it has reported.
class NativeAgent : private SampleSink {
 public:
  NativeAgent();
  ~NativeAgent() override;

  // Lets so much time pass that no request waits any longer.
  void drain();

  std::unique_ptr<Decoder> decoder;
  std::uint64_t now_ns = 1;
  std::vector<SeenRequest> requests;
  std::uint64_t unparsed_bytes = 0;
  std::uint64_t unparsed_commands = 0;

 private:
  void take_request(const RequestSample& request) override;
  void take_key(const RequestSample& request, const KeySample& key) override;
  void take_blindness(int pid, const Blindness& blindness) override;
};

// Drives the parser as a hook does. Every buffer is a heap copy of exactly its size, so that
// AddressSanitizer sees a read beyond it.
class NativeConnection {
 public:
  explicit NativeConnection(NativeAgent& agent);
  NativeConnection(const NativeConnection&) = delete;
  NativeConnection& operator=(const NativeConnection&) = delete;

  // `weight` is the period if the read was chosen. With 0 it is parsed only if a run needs it.
  void read(std::string_view bytes, std::uint32_t weight = 1);
  void set_thinning(std::uint32_t thinning) { socket_.thinning = thinning; }
  void skip_read();
  void write(std::string_view bytes);
  // A short write sends only the first `sent` bytes of the segments.
  void writev(const std::vector<std::string_view>& segments, std::optional<std::size_t> sent = {});

  [[nodiscard]] const hk_losses& losses() const { return socket_.losses; }

  // Sees every chunk. One that it refuses is lost, as when the ring is full.
  std::function<bool(std::string_view chunk)> admit = [](std::string_view) { return true; };

 private:
  static bool send(void* owner, const void* chunk, __u32 size);

  NativeAgent& agent_;
  native_socket socket_{};
  char last_byte_ = '\n';
  bool at_first_byte_ = true;
};

}  // namespace hotkeyd

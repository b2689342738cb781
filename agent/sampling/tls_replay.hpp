#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <string>
#include <vector>

#include "model/sample.hpp"

namespace hotkeyd {

// Stands in for TLS traffic while the uprobes are off. The requests that they last saw are
// replayed, one for each so many encrypted bytes. Bytes set the pace and time does not: the probes
// slow the server, and traffic that stops must stop counting.
class TlsReplay {
 public:
  void keep_request(const RequestSample& request);
  void keep_key(const RequestSample& request, const KeySample& key);

  // Ends a time with the probes on, which began with the last call. `wire_bytes` came during it.
  void renew(std::uint64_t wire_bytes);
  // Returns false if there is nothing to stand in for these bytes.
  bool stand_in_for(std::uint64_t wire_bytes, SampleSink& sink);

 private:
  struct Key {
    KeySample sample;
    std::string bytes;
  };
  struct Request {
    RequestSample sample;
    std::string client_name;
    std::vector<Key> keys;
    std::size_t memory = sizeof(Request);
  };

  void make_room(std::size_t more);

  std::deque<Request> gathered_;
  std::size_t gathered_memory_ = 0;
  double requests_seen_ = 0;

  std::deque<Request> replayed_;
  std::size_t next_ = 0;
  double requests_per_byte_ = 0;
  double bytes_replayed_ = 0;
  double owed_ = 0;  // requests
  std::uint32_t weight_ = 1;
};

}  // namespace hotkeyd

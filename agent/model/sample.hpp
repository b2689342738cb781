#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "base/time.hpp"
#include "model/cpu_part.hpp"
#include "model/io_counts.hpp"

// What capture hands to the windows. Views are valid only during the call that passes them.
namespace hotkeyd {

// Each lives as long as the process, so its address can stand for it.
struct Command {
  std::string name;
  bool writes = false;
  bool blocks = false;
};

// IPv6 or IPv4-mapped; all zeros for a Unix socket.
using ClientAddress = std::array<std::uint8_t, 16>;
std::string to_string(const ClientAddress& address);

enum class Pairing : std::uint8_t { waiting, paired, unpaired };

// A request usually comes once, with its reply. One whose reply is slow comes twice: first
// `waiting`, then with `repeated` set and the outcome.
struct RequestSample {
  int pid = 0;
  const Command* command = nullptr;
  std::uint32_t weight = 1;  // how many requests it stands for
  std::uint32_t draw = 0;    // requests that were sampled together share this
  bool repeated = false;
  bool decrypted = false;
  Pairing pairing = Pairing::waiting;
  std::uint32_t bytes_in = 0;
  std::uint32_t bytes_out = 0;
  std::optional<double> reply_seconds;
  ClientAddress client{};
  std::string_view client_name;  // empty unless it was seen
  std::optional<int> database;
  double look_weight = 1;  // for the time between looks

  [[nodiscard]] double full_weight() const { return weight * look_weight; }
};

enum class Outcome : std::uint8_t { unknown, hit, miss, error, redirect };

// One key of a request, with its part of the bytes.
struct KeySample {
  std::string_view captured;  // the name, or the first 8 KiB of a longer one
  std::uint32_t length = 0;
  std::uint32_t bytes_in = 0;
  std::uint32_t bytes_out = 0;
  Outcome outcome = Outcome::unknown;
};

// What the main thread was doing at one tick.
struct CpuSample {
  WallTime time;
  double seconds = 0;  // of CPU time, that it stands for
  CpuPart part = kOtherPart;
  bool yielding = false;  // a long script is letting the event loop turn

  // The rest is only for a sample within a command's own function.
  const Command* command = nullptr;
  std::uint32_t execution = 0;  // differs from one to the next; 0 if that cannot be told
  bool is_script = false;
  std::string label;  // a script's name, or a glob
  std::optional<ClientAddress> client;
  std::optional<KeySample> key;
  const Command* key_command = nullptr;  // the same, or one that the script has called
};

// Traffic that yielded no samples.
struct Blindness {
  std::uint64_t lost_samples = 0;
  std::uint64_t unparsed_bytes = 0;
  std::uint64_t encrypted_bytes = 0;
  double paused_seconds = 0;
  std::uint64_t unparsed_commands = 0;  // at least, in those unparsed bytes
  double unprobed_seconds = 0;  // for which no look stands, as uprobes could not be afforded

  // Over the time that looks stand for: what the server truly did, and what they make of it.
  IoCounts truth;
  IoCounts estimate;

  // The share of either direction's bytes that came between looks and unlike anything in them.
  [[nodiscard]] double missed_share(double seconds) const;
};

class SampleSink {
 public:
  virtual ~SampleSink() = default;
  virtual void take_request(const RequestSample& request) = 0;
  virtual void take_key(const RequestSample& request, const KeySample& key) = 0;
  virtual void take_blindness(int pid, const Blindness& blindness) = 0;
};

}  // namespace hotkeyd

#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "model/breakdown.hpp"
#include "model/measure.hpp"
#include "model/sample.hpp"
#include "model/traffic.hpp"
#include "names/key_name.hpp"

namespace hotkeyd {

// Requests and bytes on one scale, so that a table keeps the keys that are heavy in either.
inline double load_of(double count, double bytes) { return count + (bytes / 1024); }

// Makes up for requests whose replies were not seen.
struct PairingTally {
  double paired = 0;
  double unpaired = 0;

  void add(const RequestSample& request) {
    if (request.pairing == Pairing::paired) paired += request.weight;
    if (request.pairing == Pairing::unpaired) unpaired += request.weight;
  }
  void merge(const PairingTally& other) {
    paired += other.paired;
    unpaired += other.unpaired;
  }
  [[nodiscard]] double scale() const { return paired > 0 ? 1 + (unpaired / paired) : 1; }
};

// All that is known of one key, or of a group of keys, over some time.
class Tally {
 public:
  std::uint64_t id = 0;
  double head_start = 0;
  KeyName name;
  std::optional<std::uint16_t> slot;
  std::uint64_t pattern_id = 0;  // once its interval is closed

  void add(const RequestSample& request, const KeySample& key);
  void merge(const Tally& other);

  [[nodiscard]] double count() const { return volume_[kRequests].value; }
  [[nodiscard]] double bytes() const { return volume_[kBytes].value + unseen_bytes(); }
  [[nodiscard]] double load() const { return load_of(count(), volume_[kBytes].value); }
  [[nodiscard]] Volume volume() const;
  // What was added since this was last called, if anything.
  std::optional<Volume> take_news();

  // `count` can exceed count() where the window kept only the number. The rest is scaled to it.
  [[nodiscard]] Traffic view(double count, double seconds, double all_accesses) const;

 private:
  void add_reply(const RequestSample& request, const KeySample& key);
  [[nodiscard]] double bytes_out() const { return volume_[kBytes].value - bytes_in_; }
  [[nodiscard]] double unseen_bytes() const { return bytes_out() * (pairing_.scale() - 1); }

  Volume volume_;
  Volume reported_;
  bool has_news_ = false;
  std::uint32_t largest_reply_ = 0;
  PairingTally pairing_;
  double writes_ = 0;
  double bytes_in_ = 0;
  double lookups_ = 0;
  double errors_ = 0;
  double redirects_ = 0;
  double timed_ = 0;
  double reply_seconds_ = 0;

  // Accesses of one draw are sampled together, which adds to the variance.
  std::uint32_t draw_ = 0;
  float drawn_count_ = 0;
  float drawn_bytes_ = 0;

  Breakdown<const Command*> commands_;
  Breakdown<ClientAddress> clients_;
  Breakdown<std::string> client_names_;
  Breakdown<int> databases_;
};

}  // namespace hotkeyd

#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "model/breakdown.hpp"
#include "model/measure.hpp"
#include "model/sample.hpp"
#include "model/spell.hpp"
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
    if (request.pairing == Pairing::paired) paired += request.full_weight();
    if (request.pairing == Pairing::unpaired) unpaired += request.full_weight();
  }
  void merge(const PairingTally& other) {
    paired += other.paired;
    unpaired += other.unpaired;
  }
  [[nodiscard]] double scale() const { return paired > 0 ? 1 + (unpaired / paired) : 1; }
};

// All that is known of one subject over some time.
class Tally {
 public:
  std::uint64_t id = 0;
  double head_start = 0;
  Kind kind = Kind::key;
  KeyName name;
  std::optional<std::uint16_t> slot;
  std::uint64_t pattern_id = 0;  // once its interval is closed

  void add(const RequestSample& request, const KeySample& key);
  void add(const CpuSample& sample);
  // One execution has held the server since `onset`.
  void add_stall(const CpuSample& sample, WallTime onset);
  void merge(const Tally& other);

  [[nodiscard]] double count() const { return volume_[kRequests].value; }
  [[nodiscard]] double bytes() const { return volume_[kBytes].value + unseen_bytes(); }
  [[nodiscard]] double cpu_seconds() const { return cpu_.empty() ? 0 : cpu_.front().seconds; }
  // Any key gets a CPU sample now and then, so a few of them say nothing.
  [[nodiscard]] bool has_notable_cpu() const { return !cpu_.empty() && cpu_.front().samples >= 3; }
  [[nodiscard]] WallTime stall_onset() const {
    return cpu_.empty() ? WallTime() : cpu_.front().stall_onset;
  }
  [[nodiscard]] double load() const {
    return load_of(count(), volume_[kBytes].value) +
           (has_notable_cpu() ? cpu_seconds() / kUsualRequestSeconds : 0);
  }
  [[nodiscard]] Volume volume() const;
  void add_variance(Measure measure, double variance) {
    volume_[measure].variance += variance;
    reported_[measure].variance += variance;
  }
  // What was added since this was last called, if anything.
  std::optional<Volume> take_news();

  // `count` can exceed count() where the window kept only the number. The rest is scaled to it.
  [[nodiscard]] Traffic view(double count, double seconds, double all_accesses) const;

 private:
  struct Cpu {
    double seconds = 0;
    double samples = 0;
    WallTime stall_onset;
    Breakdown<const Command*> commands;
    Breakdown<ClientAddress> clients;
    Breakdown<KeyName> keys;
  };

  Cpu& cpu();
  void count_sample(const CpuSample& sample);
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
  std::vector<Cpu> cpu_;  // one or, for most keys, none, which then takes little room
};

}  // namespace hotkeyd

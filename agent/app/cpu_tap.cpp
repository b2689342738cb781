#include "app/cpu_tap.hpp"

#include <fmt/core.h>

#include <atomic>
#include <cstring>

#include "base/log.hpp"
#include "decode/cpu_record.hpp"

namespace hotkeyd {
namespace {

constexpr double kRefreshSeconds = 5;

template <typename Record>
Record read(std::span<const std::byte> bytes) {
  Record record{};
  std::memcpy(&record, bytes.data(), sizeof(record));
  return record;
}

WallTime wall_time_of(std::uint64_t monotonic_ns) {
  const auto age =
      std::chrono::steady_clock::now().time_since_epoch() - std::chrono::nanoseconds(monotonic_ns);
  return WallTime::clock::now() - age;
}

}  // namespace

CpuTap::CpuTap(Probes& probes, hk_server& shared, IntervalRecorder& recorder)
    : probes_(probes),
      shared_(shared),
      pid_(shared.pid),
      recorder_(recorder),
      server_(read_server_image(static_cast<int>(pid_))) {
  send_image();
  regulate(0, false);
}

void CpuTap::send_image() {
  const auto now = WallTime::clock::now().time_since_epoch();
  server_.image.wall_clock_us = std::chrono::floor<std::chrono::microseconds>(now).count();
  probes_.set_image(pid_, &server_.image);
  image_age_seconds_ = 0;
}

void CpuTap::take_chunk(const hk_chunk& header, std::span<const std::byte> body) {
  if ((header.flags & HK_CHUNK_LAYOUT) != 0) {
    learner_.take_fit(read<hk_layout>(body));
    return;
  }
  const auto record = read<hk_cpu_record>(body);
  learner_.take_sample(record);
  CpuSample sample = decode_cpu_record(header, record, body.subspan(sizeof(record)));
  sample.time = wall_time_of(header.time_ns);
  sample.seconds = probes_.cpu_sample_seconds();
  recorder_.take_cpu(sample);
}

void CpuTap::regulate(double seconds, bool has_encrypted_traffic) {
  hk_image& image = server_.image;
  const hk_layout& layout = learner_.layout();
  const std::uint32_t searches = learner_.searches_allowed(seconds);
  const bool lacks_tls = has_encrypted_traffic && image.tls_code[0].size == 0;
  image_age_seconds_ += seconds;

  if (std::memcmp(&layout, &image.layout, sizeof(layout)) != 0) {
    log::debug(fmt::format(
        "process {}: client at {}, inner client at {}, clock at {}; in a client, argv at {}, "
        "connection at {}; counts {:b}, commands {:b}, descriptors {:b}",
        pid_, layout.client, layout.inner_client, layout.clock, layout.argv, layout.connection,
        layout.counts, layout.commands, layout.descriptors));
    image.layout = layout;
    send_image();
  } else if (image_age_seconds_ >= kRefreshSeconds && (layout.client == 0 || lacks_tls)) {
    if (lacks_tls) find_tls_code(static_cast<int>(pid_), image);
    send_image();
  }
  // After failing, the few that are allowed wait for a command to fall in.
  if (searches != 0 || layout.client != 0)
    std::atomic_ref(shared_.searches).store(static_cast<__u16>(searches));
}

std::string CpuTap::obstacle() const {
  if (!learner_.has_failed()) return server_.obstacle;
  return "the layout of its memory could not be learnt";
}

}  // namespace hotkeyd

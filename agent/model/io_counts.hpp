#pragma once

namespace hotkeyd {

// What a server has truly read and written, by the kernel's own account. It includes files.
struct IoCounts {
  double bytes_in = 0;
  double bytes_out = 0;
  double reads = 0;

  [[nodiscard]] IoCounts since(const IoCounts& earlier) const {
    return {bytes_in - earlier.bytes_in, bytes_out - earlier.bytes_out, reads - earlier.reads};
  }
  void add(const IoCounts& more, double times = 1) {
    bytes_in += times * more.bytes_in;
    bytes_out += times * more.bytes_out;
    reads += times * more.reads;
  }
};

// Less than this a second cannot hide a hot key. A server also reads some /proc files all the time.
inline constexpr IoCounts kLeastHotTraffic{.bytes_in = 10e3, .bytes_out = 1e6};

}  // namespace hotkeyd

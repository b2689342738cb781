#include "kernel/ring.hpp"

#include <fmt/core.h>
#include <linux/bpf.h>
#include <sys/mman.h>
#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <cstdint>
#include <cstring>

#include "base/failure.hpp"
#include "hotkeyd/limits.h"

namespace hotkeyd {
namespace {

// The hooks get their room back in steps of this size.
constexpr std::uint64_t kReleaseBytes = HK_RING_BYTES / 64;

template <typename Number>
std::atomic_ref<Number> shared(std::byte* place) {
  return std::atomic_ref(*reinterpret_cast<Number*>(place));
}

}  // namespace

Ring::Mapping::Mapping(int descriptor, std::size_t offset, std::size_t size, int protection)
    : start_(mmap(nullptr, size, protection, MAP_SHARED, descriptor, static_cast<off_t>(offset))),
      size_(size) {
  if (start_ == MAP_FAILED)
    throw Failure(fmt::format("cannot map the ring of the eBPF programs: {}", strerror(errno)),
                  "check the limits on this process's memory");
}

Ring::Mapping::~Mapping() { munmap(start_, size_); }

// The kernel repeats the data behind its end, so that a chunk which wraps around is in one piece.
Ring::Ring(int map_descriptor)
    : page_size_(getpagesize()),
      consumer_(map_descriptor, 0, page_size_, PROT_READ | PROT_WRITE),
      producer_(map_descriptor, page_size_, page_size_ + HK_RING_BYTES + HK_MAX_CHUNK_BYTES,
                PROT_READ) {}

std::size_t Ring::drain(const ChunkHandler& handler) {
  const auto released = shared<std::uint64_t>(consumer_.at(0));
  const std::uint64_t begin = released.load(std::memory_order_relaxed);
  const std::uint64_t end = shared<std::uint64_t>(producer_.at(0)).load(std::memory_order_acquire);
  std::uint64_t position = begin;
  while (position < end) {
    std::byte* header = producer_.at(page_size_ + (position % HK_RING_BYTES));
    const std::uint32_t size = shared<std::uint32_t>(header).load(std::memory_order_acquire);
    if (size & BPF_RINGBUF_BUSY_BIT) break;
    handler({header + BPF_RINGBUF_HDR_SZ, size});  // the hooks never discard a chunk
    position += BPF_RINGBUF_HDR_SZ + ((size + 7) & ~7U);
    if (position - released.load(std::memory_order_relaxed) >= kReleaseBytes)
      released.store(position, std::memory_order_release);
  }
  released.store(position, std::memory_order_release);
  return position - begin;
}

}  // namespace hotkeyd

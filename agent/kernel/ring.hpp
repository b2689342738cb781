#pragma once

#include <cstddef>
#include <functional>
#include <span>

namespace hotkeyd {

// The reading end of the BPF ring buffer. libbpf's reader maps the data twice, which counts twice
// as resident memory, and stores its position after every record, in a cache line that the hooks
// read.
class Ring {
 public:
  using ChunkHandler = std::function<void(std::span<const std::byte>)>;

  // Throws Failure.
  explicit Ring(int map_descriptor);

  // Hands over the chunks that were there when it began, and returns their size in bytes.
  std::size_t drain(const ChunkHandler& handler);

 private:
  class Mapping {
   public:
    Mapping(int descriptor, std::size_t offset, std::size_t size, int protection);
    Mapping(const Mapping&) = delete;
    Mapping& operator=(const Mapping&) = delete;
    ~Mapping();

    [[nodiscard]] std::byte* at(std::size_t offset) const {
      return static_cast<std::byte*>(start_) + offset;
    }

   private:
    void* start_;
    std::size_t size_;
  };

  std::size_t page_size_;
  Mapping consumer_;  // one page, with our position
  Mapping producer_;  // one page with the hooks' position, then the data
};

}  // namespace hotkeyd

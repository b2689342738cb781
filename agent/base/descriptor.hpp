#pragma once

#include <unistd.h>

#include <string_view>
#include <utility>

namespace hotkeyd {

// Owns a file descriptor.
class Descriptor {
 public:
  explicit Descriptor(int number = -1) : number_(number) {}
  Descriptor(Descriptor&& other) noexcept : number_(std::exchange(other.number_, -1)) {}
  Descriptor& operator=(Descriptor&& other) noexcept {
    std::swap(number_, other.number_);
    return *this;
  }
  ~Descriptor() {
    if (valid()) close(number_);
  }

  [[nodiscard]] int get() const { return number_; }
  [[nodiscard]] bool valid() const { return number_ >= 0; }

 private:
  int number_;
};

// Waits for as long as the reader takes. Returns false, with errno set, if a write fails.
bool write_all(int descriptor, std::string_view bytes);

}  // namespace hotkeyd

#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size);

namespace hotkeyd::fuzz {

// An input is a byte that picks the property, a byte that varies it, and the bytes to try it on.
struct Input {
  std::size_t property = 0;
  std::size_t variant = 0;
  std::string_view bytes;
  unsigned seed = 0;  // a hash of all that, for the choices that are left to chance
};

std::string make_input(std::size_t property, std::size_t variant, std::string_view bytes);

// Aborts unless the promise holds, which makes libFuzzer save the input.
void require(bool holds, const char* promise);

// Each target defines these two.
void check(const Input& input);
std::vector<std::string> seeds();

}  // namespace hotkeyd::fuzz

#include "fuzz/target.hpp"

#include <sys/stat.h>

#include <cstdio>
#include <cstdlib>
#include <fstream>
#include <span>

namespace hotkeyd::fuzz {

std::string make_input(std::size_t property, std::size_t variant, std::string_view bytes) {
  return std::string{static_cast<char>(property), static_cast<char>(variant)}.append(bytes);
}

void require(bool holds, const char* promise) {
  if (holds) return;
  std::fprintf(stderr, "Broken promise: %s\n", promise);
  std::abort();
}

}  // namespace hotkeyd::fuzz

// Puts the seeds into the corpus, which is the first directory among the arguments.
extern "C" int LLVMFuzzerInitialize(const int* count, char*** arguments) {
  for (const char* path : std::span(*arguments, *count)) {
    struct stat status{};
    if (stat(path, &status) != 0 || !S_ISDIR(status.st_mode)) continue;
    int number = 0;
    for (const std::string& seed : hotkeyd::fuzz::seeds())
      std::ofstream(path + ("/seed-" + std::to_string(number++))) << seed;
    break;
  }
  return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  if (size < 2) return 0;
  const std::string_view all(reinterpret_cast<const char*>(data), size);
  hotkeyd::fuzz::check(
      {data[0], data[1], all.substr(2), static_cast<unsigned>(std::hash<std::string_view>{}(all))});
  return 0;
}

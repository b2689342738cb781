// Stands in for libFuzzer in the ordinary tests: every seed, as it is and damaged. Each run is the
// same. The argument says how often each seed is tried.
#include <random>

#include "fuzz/target.hpp"

int main(int count, char** arguments) {
  const int rounds = count > 1 ? std::stoi(arguments[1]) : 1;
  const std::vector<std::string> seeds = hotkeyd::fuzz::seeds();
  std::mt19937 random(1);
  for (const std::string& seed : seeds) {
    std::string input = seed;
    for (int round = 0; round < rounds; ++round) {
      LLVMFuzzerTestOneInput(reinterpret_cast<const std::uint8_t*>(input.data()), input.size());
      if (random() % 4 == 0) input = seed;
      const std::string& donor = seeds[random() % seeds.size()];
      const std::size_t from = random() % donor.size();
      const std::string graft = donor.substr(from, random() % 12) + static_cast<char>(random());
      const std::size_t at = 1 + (random() % input.size());
      input.replace(at, random() % 4, graft);
    }
  }
}

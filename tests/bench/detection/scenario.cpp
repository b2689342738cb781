#include "scenario.hpp"

#include <algorithm>
#include <random>

namespace hotkeyd::bench {
namespace {

using simulation::Stream;

class Dice {
 public:
  // Through a seed sequence, so that these are not the numbers that the traffic draws.
  explicit Dice(std::uint64_t seed) {
    std::seed_seq sequence{seed};
    random_.seed(sequence);
  }

  double between(double low, double high) {
    return std::uniform_real_distribution(low, high)(random_);
  }
  double scale(double low, double high) { return std::exp(between(std::log(low), std::log(high))); }
  bool chance(double probability) { return between(0, 1) < probability; }

 private:
  std::mt19937_64 random_;
};

// The ranges span the production caches that docs/detection.md credits. Half of the servers are
// busier than any of those, up to what a 10 Gbit/s link carries.
Stream make_background(Dice& dice) {
  constexpr double kLinkBytesPerSecond = 1.25e9;
  Stream stream{.name = "object:",
                .rate = dice.chance(0.5) ? dice.scale(300, 25e3) : dice.scale(25e3, 1e6),
                .keys = static_cast<std::size_t>(dice.scale(1e4, 1e7)),
                .zipf_exponent = dice.between(0, 2.7),
                .value_bytes = static_cast<std::uint32_t>(dice.scale(1, 21e3)),
                .write_share = dice.chance(0.5) ? dice.between(0, 0.05) : dice.between(0, 1),
                .miss_ratio = dice.scale(0.0002, 0.81)};
  stream.rate = std::min(stream.rate, kLinkBytesPerSecond / stream.mean_bytes());
  return stream;
}

Stream make_planted(Dice& dice, const Stream& background, double seconds, int number) {
  Stream stream = background;
  stream.name = "planted:" + std::to_string(number);
  stream.keys = 1;
  stream.begin = dice.between(2, seconds - 11);
  stream.end = stream.begin + dice.between(3, 10);
  // Half lie around the thresholds, and half take a real part of the server's load.
  stream.rate = dice.chance(0.5) ? dice.scale(100, 10e3) : background.rate * dice.scale(0.02, 0.3);
  if (number % 6 == 0) {
    stream.end = stream.begin + dice.between(0.1, kLongestSpike);
    stream.rate = dice.scale(2e3, 20e3);
  } else if (number % 6 == 1) {
    stream.miss_ratio = dice.between(0, 1);
  } else if (number % 6 == 2) {
    stream.value_bytes = static_cast<std::uint32_t>(dice.scale(10e3, 1e6));
    stream.rate = dice.scale(1e6, 200e6) / stream.mean_bytes();
  }
  return stream;
}

// A planted key lasts for whole cycles, and for at least four.
void give_rhythm(Dice& dice, Rhythm rhythm, Scenario& scenario) {
  const auto give = [&](Stream& stream) {
    stream.cycle = dice.chance(0.3) ? 1 : dice.scale(0.2, 2.5);
    if (rhythm == Rhythm::bursty) stream.burst = stream.cycle * dice.between(0.1, 0.6);
  };
  for (Stream& stream : scenario.planted) {
    if (stream.end - stream.begin <= kLongestSpike) continue;
    give(stream);
    const double cycles = std::max(std::floor((stream.end - stream.begin) / stream.cycle), 4.0);
    stream.end = stream.begin + (cycles * stream.cycle) - 1e-6;
  }
  if (rhythm == Rhythm::bursty && dice.chance(0.5))
    for (Stream& stream : scenario.background) give(stream);
}

}  // namespace

std::vector<Stream> Scenario::streams() const {
  std::vector<Stream> all = background;
  all.insert(all.end(), planted.begin(), planted.end());
  return all;
}

Scenario make_scenario(std::uint64_t seed, Rhythm rhythm) {
  Dice dice(seed);
  // Only the long ones leave time for a surge.
  Scenario scenario{.seconds = dice.chance(0.2) ? 100.0 : 30.0};
  scenario.sampling = {.pipeline = dice.chance(0.5) ? 1 : static_cast<unsigned>(dice.scale(2, 33)),
                       .mixed = dice.chance(0.75)};
  Stream background = make_background(dice);
  scenario.background.push_back(background);
  for (int number = 0; number < scenario.seconds * 0.4; ++number)
    scenario.planted.push_back(make_planted(dice, background, scenario.seconds, number));
  if (dice.chance(0.25)) {
    background.begin = std::round(dice.between(0.5, 0.8) * scenario.seconds);
    background.rate *= 2;
    scenario.background.push_back(background);
  }
  if (rhythm != Rhythm::steady) give_rhythm(dice, rhythm, scenario);
  return scenario;
}

}  // namespace hotkeyd::bench

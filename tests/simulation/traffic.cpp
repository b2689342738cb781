#include "simulation/traffic.hpp"

#include <algorithm>
#include <utility>

#include "sampling/sampling_rate.hpp"

namespace hotkeyd::simulation {
namespace {

// What the hooks' budget buys on a busy server.
constexpr double kSampledReadsPerSecond = 3000;

constexpr std::uint32_t kRequestBytes = 36;
constexpr std::uint32_t kReplyBytes = 5;

const Command kGet{.name = "get"};
const Command kSet{.name = "set", .writes = true};

// Popularity is a continuous power law rounded to the nearest rank. That is close to Zipf's, needs
// no table, and gives every key a share that is known exactly.
class PowerLaw {
 public:
  explicit PowerLaw(const Stream& stream)
      : power_(stream.zipf_exponent == 1 ? 1e-6 : 1 - stream.zipf_exponent),
        first_(std::pow(0.5, power_)),
        span_(std::pow(stream.keys + 0.5, power_) - first_) {}

  [[nodiscard]] double share_below(double rank) const {
    return (std::pow(rank, power_) - first_) / span_;
  }
  [[nodiscard]] double rank_at(double share) const {
    return std::pow(first_ + (share * span_), 1 / power_);
  }

 private:
  double power_;
  double first_;
  double span_;
};

}  // namespace

std::string Stream::key(std::size_t rank) const {
  return keys == 1 ? name : name + std::to_string(rank);
}

double Stream::requests_until(double time) const {
  const double seconds = std::clamp(time, begin, end) - begin;
  if (cycle == 0) return rate * seconds;
  const double cycles = std::floor(seconds / cycle);
  return rate * cycle * (cycles + std::min((seconds - (cycles * cycle)) / burst, 1.0));
}

double Stream::share_of(std::size_t rank) const {
  const PowerLaw law(*this);
  return law.share_below(rank + 0.5) - law.share_below(rank - 0.5);
}

double Stream::mean_bytes() const {
  return kRequestBytes + kReplyBytes + (value_bytes * (1 - ((1 - write_share) * miss_ratio)));
}

Traffic::Traffic(std::vector<Stream> streams, Sampling sampling, std::uint64_t seed)
    : streams_(std::move(streams)), sampling_(sampling), random_(seed) {}

void Traffic::play(double from, double to, IntervalRecorder& recorder) {
  std::vector<double> requests;
  double all_requests = 0;
  for (const Stream& stream : streams_) {
    all_requests += requests.emplace_back(stream.requests_until(to) - stream.requests_until(from));
  }
  if (all_requests == 0) return;

  // The agent's period follows the load over some time, and not each burst.
  double rate = 0;
  for (const Stream& stream : streams_) rate += std::max(stream.rate_at(from), stream.rate_at(to));
  rate = std::max(rate, all_requests);
  const double reads = rate / sampling_.pipeline;
  const SamplingRate chosen =
      SamplingRate::choose(reads, sampling_.period.value_or(reads / kSampledReadsPerSecond),
                           sampling_.period ? 0 : rate / kMostSamplesPerSecond);
  period_ = chosen.weight();
  const int reads_per_draw = chosen.reads_per_draw;
  const double requests_per_draw = reads_per_draw * sampling_.pipeline;
  requests_due_ += all_requests;
  const auto draws = static_cast<int>(requests_due_ / requests_per_draw);
  requests_due_ -= draws * requests_per_draw;

  std::discrete_distribution<std::size_t> choose_stream(requests.begin(), requests.end());
  for (int wins = std::binomial_distribution(draws, 1.0 / chosen.period)(random_); wins > 0;
       --wins) {
    ++draw_;
    for (int read = 0; read < reads_per_draw; ++read) {
      std::size_t stream = 0;
      for (std::uint32_t place = 0; place < sampling_.pipeline; ++place) {
        if (place == 0 || sampling_.mixed) stream = choose_stream(random_);
        if (chosen.thinning == 1 || uniform() * chosen.thinning < 1)
          send(streams_[stream], recorder);
      }
    }
  }
}

void Traffic::send(const Stream& stream, IntervalRecorder& recorder) {
  const std::string key =
      stream.key(stream.keys == 1 ? 1 : std::lround(PowerLaw(stream).rank_at(uniform())));
  const bool writes = uniform() < stream.write_share;
  const Outcome outcome = writes                          ? Outcome::unknown
                          : uniform() < stream.miss_ratio ? Outcome::miss
                                                          : Outcome::hit;
  const RequestSample request{
      .command = writes ? &kSet : &kGet,
      .weight = period_,
      .draw = draw_,
      .pairing = Pairing::paired,
      .bytes_in = kRequestBytes + (writes ? stream.value_bytes : 0),
      .bytes_out = kReplyBytes + (outcome == Outcome::hit ? stream.value_bytes : 0),
      .client = {0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0xff, 0xff, 10, 0, 0, stream.client}};
  recorder.take_request(request);
  recorder.take_key(request, {.captured = key,
                              .length = static_cast<std::uint32_t>(key.size()),
                              .bytes_in = request.bytes_in,
                              .bytes_out = request.bytes_out,
                              .outcome = outcome});
}

}  // namespace hotkeyd::simulation

#include "model/tally.hpp"

#include <algorithm>
#include <utility>

namespace hotkeyd {
namespace {

constexpr double kDeviations = 3;

// A draw that wins with probability 1/w and holds x adds w(w-1)x² to the variance.
void add_sample(Estimate& estimate, double weight, double amount, float& amount_in_draw) {
  estimate.value += weight * amount;
  estimate.variance += weight * (weight - 1) * amount * ((2 * amount_in_draw) + amount);
  amount_in_draw += static_cast<float>(amount);
}

}  // namespace

void Tally::add(const RequestSample& request, const KeySample& key) {
  const double weight = request.full_weight();
  has_news_ = true;
  if (std::exchange(draw_, request.draw) != request.draw) drawn_count_ = drawn_bytes_ = 0;
  const double new_bytes_in = request.repeated ? 0 : key.bytes_in;
  add_sample(volume_[kBytes], weight, new_bytes_in + key.bytes_out, drawn_bytes_);
  pairing_.add(request);
  if (request.pairing == Pairing::paired) add_reply(request, key);
  if (request.repeated) return;

  add_sample(volume_[kRequests], weight, 1, drawn_count_);
  bytes_in_ += weight * new_bytes_in;
  if (request.command->writes) writes_ += weight;
  commands_.add(request.command, weight);
  clients_.add(request.client, weight);
  if (!request.client_name.empty()) client_names_.add(request.client_name, weight);
  if (request.database) databases_.add(*request.database, weight);
}

void Tally::add_reply(const RequestSample& request, const KeySample& key) {
  const double weight = request.full_weight();
  const bool lookup = key.outcome == Outcome::hit || key.outcome == Outcome::miss;
  if (lookup) lookups_ += weight;
  if (lookup || !request.command->writes) volume_.reads += weight;
  if (key.outcome == Outcome::miss) volume_.misses += weight;
  if (key.outcome == Outcome::error) errors_ += weight;
  if (key.outcome == Outcome::redirect) redirects_ += weight;
  largest_reply_ = std::max(largest_reply_, key.bytes_out);
  if (!request.reply_seconds) return;
  timed_ += weight;
  reply_seconds_ += weight * *request.reply_seconds;
}

Tally::Cpu& Tally::cpu() { return cpu_.empty() ? cpu_.emplace_back() : cpu_.front(); }

void Tally::count_sample(const CpuSample& sample) {
  Cpu& detail = cpu();
  ++detail.samples;
  if (sample.command) detail.commands.add(sample.key ? sample.key_command : sample.command, 1);
  if (sample.client) detail.clients.add(*sample.client, 1);
  if (sample.key && kind != Kind::key)
    detail.keys.add(make_key_name(sample.key->captured, sample.key->length), 1);
}

void Tally::add(const CpuSample& sample) {
  count_sample(sample);
  cpu().seconds += sample.seconds;
  // A script is judged for what it costs, and its keys only show it.
  if (kind == Kind::key && sample.is_script) return;
  volume_[kCpu].value += sample.seconds;
  volume_[kCpu].variance += sample.seconds * sample.seconds;
}

void Tally::add_stall(const CpuSample& sample, WallTime onset) {
  if (cpu_seconds() == 0) count_sample(sample);  // its CPU time went to its keys
  const double seconds = seconds_between(onset, sample.time);
  if (seconds < volume_.stall_seconds) return;
  volume_.stall_seconds = seconds;
  cpu().stall_onset = onset;
}

void Tally::merge(const Tally& other) {
  for (const Cpu& more : other.cpu_) {
    Cpu& detail = cpu();
    detail.seconds += more.seconds;
    detail.samples += more.samples;
    if (other.volume_.stall_seconds > volume_.stall_seconds) detail.stall_onset = more.stall_onset;
    detail.commands.merge(more.commands);
    detail.clients.merge(more.clients);
    detail.keys.merge(more.keys);
  }
  name = other.name;
  slot = other.slot;
  volume_.add(other.volume_);
  pairing_.merge(other.pairing_);
  largest_reply_ = std::max(largest_reply_, other.largest_reply_);
  writes_ += other.writes_;
  bytes_in_ += other.bytes_in_;
  lookups_ += other.lookups_;
  errors_ += other.errors_;
  redirects_ += other.redirects_;
  timed_ += other.timed_;
  reply_seconds_ += other.reply_seconds_;
  commands_.merge(other.commands_);
  clients_.merge(other.clients_);
  client_names_.merge(other.client_names_);
  databases_.merge(other.databases_);
}

Volume Tally::volume() const {
  Volume volume = volume_;
  if (pairing_.unpaired == 0 || volume[kBytes].value == 0) return volume;
  const double scale = bytes() / volume[kBytes].value;
  volume[kBytes] = {bytes(), volume[kBytes].variance * scale * scale};
  return volume;
}

std::optional<Volume> Tally::take_news() {
  if (!std::exchange(has_news_, false)) return std::nullopt;
  Volume news = volume_;
  news.add(std::exchange(reported_, volume_), -1);
  return news;
}

Traffic Tally::view(double count, double seconds, double all_accesses) const {
  const double scale = this->count() > 0 ? count / this->count() : 1;
  const double reply_scale = scale * pairing_.scale();
  const auto address = [](const ClientAddress& client) { return to_string(client); };
  const auto number = [](int database) { return std::to_string(database); };
  Traffic traffic{
      .seconds = seconds,
      .count = count,
      .samples = volume_[kRequests].effective_samples(),
      .qps = count / seconds,
      .qps_at_least = volume_[kRequests].at_least(kDeviations) * scale / seconds,
      .share = all_accesses > 0 ? count / all_accesses : 0,
      .reads = count - (writes_ * scale),
      .writes = writes_ * scale,
      .bytes_in = bytes_in_ * scale,
      .bytes_out = bytes_out() * reply_scale,
      .lookups = lookups_ * reply_scale,
      .misses = volume_.misses * reply_scale,
      .errors = errors_ * reply_scale,
      .redirects = redirects_ * reply_scale,
      .largest_reply = largest_reply_,
      .reply_seconds = timed_ > 0 ? std::optional(reply_seconds_ / timed_) : std::nullopt,
      .slot = slot,
      .commands = commands_.parts(scale, &Command::name),
      .clients = clients_.parts(scale, address),
      .client_names = client_names_.parts(scale, std::identity{}),
      .databases = databases_.parts(scale, number),
  };
  for (const Cpu& detail : cpu_) {
    traffic.cpu_share = detail.seconds / seconds;
    traffic.cpu_samples = detail.samples;
    traffic.cpu_commands = detail.commands.parts(1, &Command::name);
    traffic.cpu_clients = detail.clients.parts(1, address);
    traffic.cpu_keys = detail.keys.labels();
  }
  return traffic;
}

}  // namespace hotkeyd

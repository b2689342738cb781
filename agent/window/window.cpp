#include "window/window.hpp"

#include <algorithm>
#include <functional>
#include <numeric>
#include <string>

namespace hotkeyd {
namespace {

constexpr double kBuckets = 20;
constexpr double kClockSlack =
    0.2;  // seconds; intervals end on a tick, so their lengths vary a little
constexpr std::size_t kAmpleDetailed = 128;
// Every key keeps its count while the window has at most this many. Beyond that, a bucket counts
// only keys that have about a thousandth of its load or more.
constexpr std::size_t kMostExactKeys = Summary::kMostKeys;
constexpr std::size_t kMostCountedInBucket = 1024;
constexpr double kNotableCpuShare = 0.005;
constexpr double kTellingCpuSeconds = 0.5;  // in less, ticks may miss a thread by chance
constexpr std::size_t kMostCandidates = 100;
constexpr double kLeastCandidateQps = 10;
constexpr double kCandidateDeviations = 3;
static_assert(kMostCandidates <= kAmpleDetailed, "a candidate's name comes from its details");

void sort_and_deduplicate(std::vector<std::uint64_t>& ids) {
  std::ranges::sort(ids);
  ids.erase(std::unique(ids.begin(), ids.end()), ids.end());
}

// Appends the ids of the heaviest rows. Ties go by id, so that a ranking does not flicker.
template <typename Row, typename Weight>
void choose(std::vector<Row>& rows, std::size_t count, Weight weight,
            std::vector<std::uint64_t>& ids) {
  const auto order = [&](const Row& row) { return std::pair(weight(row), row.id); };
  for (const Row& row : heaviest(rows, count, order)) ids.push_back(row.id);
}

constexpr auto by_count = [](const auto& key) { return key.amounts.count; };
constexpr auto by_bytes = [](const auto& key) { return key.amounts.bytes; };
constexpr auto by_cpu = [](const auto& key) { return key.amounts.cpu_seconds; };
constexpr auto by_load = [](const auto& key) {
  return load_of(key.amounts.count, key.amounts.bytes);
};

std::vector<Counted> top_rows(std::span<const Counted> rows, std::size_t count) {
  std::vector<const Counted*> all;
  all.reserve(rows.size());
  for (const Counted& row : rows) all.push_back(&row);
  std::vector<Counted> top;
  for (const Counted* row : heaviest(all, count, &Counted::load)) top.push_back(*row);
  return top;
}

double sampled_seconds(const ServerTally& server) {
  return std::reduce(server.cpu_parts.begin(), server.cpu_parts.end());
}

// Samples give the proportions, and the kernel's own account the total.
double cpu_share(double seconds, const ServerTally& server) {
  return ratio(seconds, sampled_seconds(server)) *
         ratio(server.main_thread_seconds, server.seconds);
}

std::vector<Part> as_parts(const std::vector<Counted>& rows, const ServerTally& server) {
  std::vector<Part> parts;
  parts.reserve(rows.size());
  for (const Counted& row : rows)
    parts.push_back({row.name, row.count, cpu_share(row.cpu_seconds, server)});
  return parts;
}

}  // namespace

Window::Window(std::optional<double> seconds, std::size_t top, std::size_t keys)
    : seconds_(seconds), top_(top), open_{.keys = TopTable<Tally>(keys)} {}

// Of each ranking, in a bucket. There are fewer commands than this.
std::size_t Window::rows_kept() const { return std::max<std::size_t>(top_, 512); }

void Window::add(const Summary& interval, std::span<const std::uint64_t> flagged) {
  const bool fills_bucket =
      seconds_ &&
      open_.server.seconds + interval.server.seconds + kClockSlack >= *seconds_ / kBuckets;
  if (fills_bucket && open_.server.seconds == 0) {
    seal(interval, flagged);
  } else {
    open_.merge(interval);
    if (fills_bucket) {
      seal(open_, flagged);
      open_.clear();
    }
  }
  if (seconds_) expire();
}

void Window::seal(const Summary& summary, std::span<const std::uint64_t> flagged) {
  Bucket& bucket = buckets_.emplace_back();
  bucket.server = summary.server;
  std::vector<std::uint64_t> detailed = add_amounts(summary, bucket);
  std::ranges::copy_if(flagged, std::back_inserter(detailed),
                       [&](std::uint64_t id) { return summary.keys.find(id); });
  sort_and_deduplicate(detailed);
  bucket.details.reserve(detailed.size());
  for (const std::uint64_t id : detailed) bucket.details.push_back(*summary.keys.find(id));
  for (std::size_t i = 0; i < kRankings; ++i)
    bucket.rankings[i] = top_rows(summary.rankings[i].rows(), rows_kept());
}

// Returns the keys whose details are worth keeping: the heaviest now, and over the window.
std::vector<std::uint64_t> Window::add_amounts(const Summary& summary, Bucket& bucket) {
  std::vector<KeyAmounts> keys;
  keys.reserve(summary.keys.rows().size());
  std::size_t distinct = amounts_.size();
  for (const Tally& key : summary.keys.rows()) {
    keys.push_back({key.id, Amounts::of(key)});
    if (distinct <= kMostExactKeys && !amounts_.contains(key.id)) ++distinct;
  }
  const auto worth = [](const KeyAmounts& key) { return std::pair(by_cpu(key) > 0, by_load(key)); };
  if (distinct > kMostExactKeys) keys.resize(heaviest(keys, kMostCountedInBucket, worth).size());
  bucket.amounts.assign(keys.begin(), keys.end());

  std::vector<KeyAmounts> totals = keys;
  for (KeyAmounts& key : totals) {
    Amounts& total = amounts_[key.id];
    total.add(key.amounts);
    key.amounts = total;
  }
  // Keys too light to be candidates need only fill the rankings, so a quiet server needs little.
  const double floor = kLeastCandidateQps / 2 * server_tally().seconds;
  const std::size_t heavy =
      std::ranges::count_if(totals, [&](const KeyAmounts& key) { return by_load(key) >= floor; });
  const std::size_t count = std::max(top_, std::min(std::max(heavy, 2 * top_), kAmpleDetailed));
  std::vector<std::uint64_t> detailed;
  choose(keys, std::min(count, kAmpleDetailed), by_load, detailed);
  choose(totals, count, by_count, detailed);
  choose(totals, count, by_bytes, detailed);
  std::erase_if(totals, [](const KeyAmounts& key) { return by_cpu(key) == 0; });
  choose(totals, top_, by_cpu, detailed);
  return detailed;
}

void Window::expire() {
  double seconds = server_tally().seconds;
  while (!buckets_.empty() &&
         seconds - buckets_.front().server.seconds + kClockSlack >= *seconds_) {
    for (const KeyAmounts& key : buckets_.front().amounts) {
      Amounts& total = amounts_[key.id];
      total.add(key.amounts, -1);
      if (total.count < 0.5 && total.bytes < 0.5 && total.cpu_seconds < 1e-4)
        amounts_.erase(key.id);
    }
    seconds -= buckets_.front().server.seconds;
    buckets_.pop_front();
  }
  if (amounts_.size() < amounts_.capacity() / 8) amounts_.rehash(0);
}

ServerTally Window::server_tally() const {
  ServerTally server = open_.server;
  for (const Bucket& bucket : buckets_) server.merge(bucket.server);
  return server;
}

std::vector<Window::KeyAmounts> Window::key_amounts() const {
  std::vector<KeyAmounts> keys;
  keys.reserve(amounts_.size() + open_.keys.rows().size());
  for (const auto& [id, amounts] : amounts_)
    if (!open_.keys.find(id)) keys.push_back({id, amounts});
  for (const Tally& key : open_.keys.rows()) {
    const auto sealed = amounts_.find(key.id);
    keys.push_back({key.id, Amounts::of(key)});
    if (sealed != amounts_.end()) keys.back().amounts.add(sealed->second);
  }
  return keys;
}

std::vector<const Tally*> Window::tallies_of(std::uint64_t id) const {
  std::vector<const Tally*> tallies;
  tallies.reserve(buckets_.size() + 1);
  if (const Tally* open = open_.keys.find(id)) tallies.push_back(open);
  for (const Bucket& bucket : buckets_) {
    const auto found = std::ranges::lower_bound(bucket.details, id, {}, &Tally::id);
    if (found != bucket.details.end() && found->id == id) tallies.push_back(&*found);
  }
  return tallies;
}

// A candidate is surely over the floor, and surely ahead of the first key that did not fit. Among
// equals, chance would pick other keys for every scrape, and each would be a new series.
std::vector<Candidate> Window::candidates(std::vector<KeyAmounts>& keys, double seconds) const {
  const double floor = kLeastCandidateQps * seconds;
  std::erase_if(keys, [&](const KeyAmounts& key) { return key.amounts.count < floor; });
  keys.resize(heaviest(keys, kMostCandidates + 1, by_count).size());
  std::ranges::sort(keys, std::greater{}, by_count);
  double crowd = 0;
  if (keys.size() > kMostCandidates) {
    crowd = keys.back().amounts.count;
    keys.pop_back();
  }

  std::vector<Candidate> found;
  for (const KeyAmounts& key : keys) {
    const std::vector<const Tally*> tallies = tallies_of(key.id);
    Volume detailed;
    for (const Tally* tally : tallies) detailed.add(tally->volume());
    if (detailed[kRequests].value <= 0) continue;
    const double count = key.amounts.count;
    const double sampling = detailed[kRequests].variance * count / detailed[kRequests].value;
    // Requests arrive by chance too, which adds a variance equal to their number.
    const bool stands_out =
        Estimate{count, sampling}.at_least(kCandidateDeviations) >= floor &&
        Estimate{count, sampling + count}.at_least(kCandidateDeviations) > crowd;
    if (stands_out || count > kAlertingQps * seconds)
      found.push_back({tallies.front()->name, count / seconds});
  }
  return found;
}

std::vector<Counted> Window::ranking(Ranking which, std::size_t length) const {
  TopTable<Counted> all((buckets_.size() + 1) * rows_kept());
  merge_into(all, top_rows(open_.rankings.at(which).rows(), rows_kept()));
  for (const Bucket& bucket : buckets_) merge_into(all, bucket.rankings.at(which));
  std::vector<Counted> top = top_rows(all.rows(), length);
  std::ranges::sort(top, [](const Counted& a, const Counted& b) {
    return std::tie(b.count, a.name, a.id) < std::tie(a.count, b.name, b.id);
  });
  return top;
}

std::optional<KeyView> Window::view_of(std::uint64_t id) const {
  return view_of(id, server_tally());
}

std::optional<KeyView> Window::view_of(std::uint64_t id, const ServerTally& server) const {
  const Tally* open = open_.keys.find(id);
  Amounts amounts = open ? Amounts::of(*open) : Amounts{};
  if (const auto sealed = amounts_.find(id); sealed != amounts_.end()) amounts.add(sealed->second);
  Tally sum;
  const std::vector<const Tally*> tallies = tallies_of(id);
  for (const Tally* tally : tallies) sum.merge(*tally);
  const double count =
      std::max(amounts.count, sum.count());  // a crowded bucket counts only its heaviest keys
  if (count == 0 && !sum.has_notable_cpu()) return std::nullopt;
  if (tallies.empty()) return std::nullopt;
  KeyView key{sum.view(count, server.seconds, server.accesses), sum.name};
  key.cpu_share = cpu_share(amounts.cpu_seconds, server);
  return key;
}

ServerView Window::totals() const {
  const ServerTally server = server_tally();
  ServerView view;
  view.seconds = server.seconds;
  view.commands = server.commands;
  view.bytes_in = server.bytes_in;
  view.bytes_out = (server.bytes_out * server.pairing.scale()) + server.pushed_bytes;
  view.cpu_share = ratio(server.cpu_seconds, server.seconds);
  view.coverage = server.coverage();
  for (std::size_t part = 0; part < view.cpu_parts.size(); ++part)
    view.cpu_parts[part] = cpu_share(server.cpu_parts[part], server);
  if (sampled_seconds(server) == 0)
    view.cpu_parts[kOtherPart] = ratio(server.main_thread_seconds, server.seconds);
  if (server.main_thread_seconds >= kTellingCpuSeconds)
    view.cpu_sampled_share = sampled_seconds(server) / server.main_thread_seconds;
  return view;
}

ServerView Window::view(std::span<const std::uint64_t> also) const {
  const ServerTally server = server_tally();
  ServerView view = totals();
  view.command_mix = as_parts(ranking(kCommands, SIZE_MAX), server);
  view.clients = as_parts(ranking(kClients, top_), server);
  for (Counted& row : ranking(kPatterns, top_))
    view.patterns.push_back({std::move(row.name), row.count, ratio(row.count, server.accesses),
                             false, cpu_share(row.cpu_seconds, server)});
  for (const Counted& row : ranking(kSlots, top_))
    view.slots.push_back({static_cast<int>(row.id), row.count, row.count / server.accesses});

  std::vector<KeyAmounts> keys = key_amounts();
  std::vector<std::uint64_t> ids(also.begin(), also.end());
  choose(keys, top_, by_count, ids);
  choose(keys, top_, by_bytes, ids);
  for (const KeyAmounts& key : heaviest(keys, top_, by_cpu))
    if (cpu_share(by_cpu(key), server) >= kNotableCpuShare) ids.push_back(key.id);
  if (server.seconds > 0) view.candidates = candidates(keys, server.seconds);
  sort_and_deduplicate(ids);
  for (const std::uint64_t id : ids)
    if (auto key = view_of(id, server)) view.keys.push_back(std::move(*key));
  std::ranges::sort(view.keys, [](const KeyView& a, const KeyView& b) {
    return std::tie(b.count, a.name.head) < std::tie(a.count, b.name.head);
  });
  return view;
}

}  // namespace hotkeyd

#include "sampling/layout_learner.hpp"

#include <algorithm>
#include <bit>
#include <utility>

namespace hotkeyd {
namespace {

constexpr int kFitsToAgree = 2;
constexpr std::uint32_t kSearchesAtOnce = 4;
constexpr int kSearchesToFail = 40;
constexpr int kSearchesForInnerClient = 4;
constexpr double kRestAfterFailing = 5;  // in seconds
constexpr double kRestFromInnerClient = 60;
constexpr int kDoubtToGiveUp = 200;
constexpr std::size_t kMostCandidates = 64;
constexpr std::uint16_t kCountsThatBeginAWord = 0b0101;

}  // namespace

void LayoutLearner::take_sample(const hk_cpu_record& record) {
  if ((record.flags & HK_CPU_SEARCHED) != 0) {
    ++searches_;
    count_fits();
    if (layout_.client == 0) choose();
    // Only then do a script's client and the client that called it differ.
    if (layout_.client != 0 && (record.flags & HK_CPU_NESTED) != 0) find_inner_client();
    fits_.clear();
  }
  if (layout_.client != 0) check(record);
}

void LayoutLearner::count_fits() {
  for (const hk_layout& fit : fits_) {
    if (fit.connection == 0) continue;  // a script's own client has none
    const auto known = std::ranges::find_if(candidates_, [&](const Candidate& candidate) {
      return candidate.layout.client == fit.client && candidate.layout.argv == fit.argv;
    });
    if (known == candidates_.end()) {
      if (candidates_.size() < kMostCandidates) candidates_.push_back({fit, 1});
      continue;
    }
    hk_layout& common = known->layout;
    ++known->fits;
    common.counts &= fit.counts;
    common.descriptors &= common.connection == fit.connection ? fit.descriptors : 0;
    common.commands |= fit.commands;  // some are set only while the command's function runs
    if (common.clock != fit.clock) common.clock = 0;
  }
}

// Several pointers may lead to the running client, such as that of a replica's primary. The one
// that always does comes first in every server; if not, check() finds out.
void LayoutLearner::choose() {
  std::erase_if(candidates_,
                [](const Candidate& candidate) { return candidate.layout.counts == 0; });
  const auto best = std::ranges::max_element(candidates_, {}, [](const Candidate& candidate) {
    return std::pair(candidate.fits, -candidate.layout.client);
  });
  if (best == candidates_.end() || best->fits < kFitsToAgree) return;
  const bool has_rival = std::ranges::any_of(candidates_, [&](const Candidate& other) {
    return other.fits == best->fits && other.layout.argv != best->layout.argv;
  });
  if (has_rival || std::popcount(best->layout.commands) < 2) return;

  layout_ = best->layout;
  // `argc` begins a word. The rest of one may be padding, which holds what was there before.
  if ((layout_.counts & kCountsThatBeginAWord) != 0) layout_.counts &= kCountsThatBeginAWord;
  candidates_.clear();
  searches_ = doubt_ = 0;
}

void LayoutLearner::find_inner_client() {
  for (const hk_layout& fit : fits_) {
    if (fit.argv != layout_.argv) continue;
    layout_.commands |= fit.commands;
    if (fit.connection == 0 && layout_.inner_client == 0) layout_.inner_client = fit.client;
  }
}

// Now and then a sample cannot be read, as when a command rewrites itself. Most can.
void LayoutLearner::check(const hk_cpu_record& record) {
  const auto in = [&](hk_landmark landmark) { return (record.landmarks >> landmark & 1) != 0; };
  if (!in(HK_IN_COMMAND) || in(HK_IN_YIELD) || in(HK_IN_EXEC)) return;
  doubt_ = std::max(doubt_ + ((record.flags & HK_CPU_COMMAND_READ) != 0 ? -1 : 1), 0);
  if (doubt_ >= kDoubtToGiveUp) *this = {};
}

bool LayoutLearner::has_failed() const {
  return layout_.client == 0 && searches_ >= kSearchesToFail;
}

std::uint32_t LayoutLearner::searches_allowed(double seconds) {
  if (layout_.client == 0) {
    if (!has_failed()) return kSearchesAtOnce;
    return has_rested(seconds, kRestAfterFailing) ? kFitsToAgree : 0;
  }
  if (layout_.inner_client != 0) return 0;
  // The searches may have fallen in transactions, where no script was calling anything.
  if (searches_ >= kSearchesForInnerClient && has_rested(seconds, kRestFromInnerClient))
    searches_ = 0;
  return searches_ < kSearchesForInnerClient ? 1 : 0;
}

bool LayoutLearner::has_rested(double seconds, double enough) {
  rest_seconds_ += seconds;
  if (rest_seconds_ < enough) return false;
  rest_seconds_ = 0;
  return true;
}

}  // namespace hotkeyd

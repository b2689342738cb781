#include "names/masking.hpp"

#include <algorithm>

#include "names/characters.hpp"
#include "names/random_text.hpp"

namespace hotkeyd {
namespace {

using namespace characters;

constexpr std::size_t kLongestMailbox = 64;

bool starts_with_uuid(std::string_view text) {
  constexpr std::string_view kShape = "xxxxxxxx-xxxx-xxxx-xxxx-xxxxxxxxxxxx";
  return std::ranges::equal(kShape, text.substr(0, kShape.size()), [](char shape, char byte) {
    return shape == '-' ? byte == '-' || byte == '_' : is(byte, kHex);
  });
}

// Appends the secrets in a stretch of token characters, and returns where to go on.
std::size_t find_tokens(std::string_view raw, Span run, std::vector<Span>& spans) {
  constexpr std::size_t kUuidBytes = 36;
  constexpr std::string_view kJwtStart = "eyJ";  // {" in base64
  std::size_t done = run.begin;
  const auto scan_to = [&](std::size_t end) {
    if (end >= done + kShortestToken) find_random_text(raw, {done, end}, spans);
  };
  for (std::size_t at = run.begin; at + kShortestToken <= run.end;) {
    const std::string_view rest = raw.substr(at);
    std::size_t end = at;
    if (!is(rest[8], kAlphanumeric) && starts_with_uuid(rest)) {
      end = at + kUuidBytes;
    } else if (rest.starts_with(kJwtStart) && (at == run.begin || is(raw[at - 1], kJoiner))) {
      end = skip(raw, at, kToken | kDotted);
    } else {
      ++at;
      continue;
    }
    scan_to(at);
    spans.push_back({at, end});
    at = done = end;
  }
  scan_to(run.end);
  return std::max(done, run.end);
}

// `sign` is the @ of a possible address, plain or as a URL spells it.
void find_address(std::string_view raw, Span sign, std::vector<Span>& spans) {
  const std::string_view domain = raw.substr(sign.end, skip(raw, sign.end, kDotted) - sign.end);
  // The last label starts with a letter, unlike that of `lodash@4.17.21` or `root@10.0.0.1`.
  std::size_t end = 0;
  for (std::size_t dot = 1; dot + 2 < domain.size(); ++dot) {
    if (domain[dot] == '.' && !is(domain[dot + 1], kDigit | kJoiner)) end = domain.size();
  }
  if (end == 0) return;
  const std::size_t begin = skip_back(raw, sign.begin, kMailbox);
  if (begin < sign.begin) spans.push_back({begin, sign.end + end});
}

void merge_overlaps(std::vector<Span>& spans) {
  std::ranges::sort(spans, {}, &Span::begin);
  std::size_t last = 0;
  for (const Span& span : spans) {
    if (span.begin <= spans[last].end) {
      spans[last].end = std::max(spans[last].end, span.end);
    } else {
      spans[++last] = span;
    }
  }
  spans.resize(last + 1);
}

// What may be the start of a token or an address at the end of a cut name.
Span cut_tail(std::string_view raw) {
  const std::size_t floor = raw.size() - std::min(raw.size(), kLongestMailbox);
  std::size_t begin = raw.size();
  while (begin > floor) {
    const char byte = raw[begin - 1];
    if (!is(byte, kToken) && byte != '.' && byte != '@') break;
    --begin;
  }
  return {begin, raw.size()};
}

}  // namespace

std::vector<Span> masked_spans(std::string_view raw, Extent extent) {
  std::vector<Span> spans;
  std::size_t run_begin = 0;
  for (std::size_t at = 0; at <= raw.size(); ++at) {
    if (at < raw.size() && is(raw[at], kAlphanumeric)) continue;
    const std::string_view rest = raw.substr(at);
    if (rest.starts_with('@')) find_address(raw, {at, at + 1}, spans);
    if (rest.starts_with("%40")) find_address(raw, {at, at + 3}, spans);
    if (!rest.empty() && is(rest.front(), kJoiner)) continue;
    const bool long_run = at >= run_begin + kShortestToken;
    run_begin = std::max(run_begin, (long_run ? find_tokens(raw, {run_begin, at}, spans) : at) + 1);
  }
  if (extent == Extent::cut) {
    if (const Span tail = cut_tail(raw); tail.begin < tail.end) spans.push_back(tail);
  }
  if (spans.size() > 1) merge_overlaps(spans);
  return spans;
}

}  // namespace hotkeyd

#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "names/key_name.hpp"

namespace hotkeyd {

// The bytes from `begin` up to, but without, `end`.
struct Span {
  std::size_t begin = 0;
  std::size_t end = 0;

  bool operator==(const Span&) const = default;
};

// The end of a cut name may be the start of a secret that is too short to recognise.
enum class Extent : std::uint8_t { whole, cut };

// Where `raw` has tokens, UUIDs, JWTs and e-mail addresses: in order, and not overlapping.
// Linear in time. It allocates only when it finds something.
std::vector<Span> masked_spans(std::string_view raw, Extent extent = Extent::whole);

// Users' bytes other than key names, such as a client's name: escaped, and masked on request.
std::string display_text(std::string_view raw, Naming naming);

}  // namespace hotkeyd

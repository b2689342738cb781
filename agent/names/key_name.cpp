#include "names/key_name.hpp"

#include <fmt/core.h>
#include <utf8proc.h>
#include <xxhash.h>

#include <algorithm>

#include "names/masking.hpp"

// Escaping puts only `\` or `x` after a backslash. The marks of a masked part (`\~`) and of a long
// name (`\...`) therefore cannot be forged by a key's own bytes.
namespace hotkeyd {
namespace {

constexpr std::size_t kMaskHeadBytes = 4;
constexpr int kMaskDigestBits = 48;

bool printable(utf8proc_int32_t code_point) {
  constexpr utf8proc_int32_t kEmojiStyle = 0xfe0f;  // invisible itself, but part of common emoji
  if (code_point == ' ' || code_point == kEmojiStyle) return true;
  const utf8proc_property_t* property = utf8proc_get_property(code_point);
  // The categories from LU to SO are the letters, marks, numbers, punctuation and symbols.
  return property->category >= UTF8PROC_CATEGORY_LU && property->category <= UTF8PROC_CATEGORY_SO &&
         property->ignorable == 0;
}

// The size of the printable character that starts `bytes`, or 0.
std::size_t printable_size(std::string_view bytes) {
  utf8proc_int32_t code_point = 0;
  const auto size = utf8proc_iterate(reinterpret_cast<const utf8proc_uint8_t*>(bytes.data()),
                                     static_cast<utf8proc_ssize_t>(bytes.size()), &code_point);
  return size > 0 && printable(code_point) ? static_cast<std::size_t>(size) : 0;
}

// Half a character at the end of a head would look like binary data.
std::string_view without_cut_character(std::string_view head) {
  for (std::size_t kept = 1; kept <= std::min<std::size_t>(3, head.size()); ++kept) {
    const auto size = utf8proc_utf8class[static_cast<unsigned char>(head[head.size() - kept])];
    if (size > static_cast<int>(kept)) return head.substr(0, head.size() - kept);
    if (size > 0) break;
  }
  return head;
}

std::string mask(std::string_view secret) {
  const auto head = secret.substr(0, std::min(kMaskHeadBytes, secret.size() / 5));
  const auto digest = XXH3_64bits(secret.data(), secret.size()) >> (64 - kMaskDigestBits);
  return fmt::format("{}\\~{:012x}", escape(without_cut_character(head)), digest);
}

std::string render(std::string_view raw, Naming naming, Extent extent) {
  if (naming == Naming::real) return escape(raw);
  std::string text;
  std::size_t done = 0;
  for (const Span& span : masked_spans(raw, extent)) {
    text += escape(raw.substr(done, span.begin - done));
    text += mask(raw.substr(span.begin, span.end - span.begin));
    done = span.end;
  }
  return text + escape(raw.substr(done));
}

}  // namespace

std::uint64_t key_id(std::string_view captured, std::uint32_t length) {
  return XXH3_64bits_withSeed(captured.data(), captured.size(), length);
}

KeyName make_key_name(std::string_view captured, std::uint32_t length) {
  return {std::string(captured.substr(0, KeyName::kWholeBytes)), length, key_id(captured, length)};
}

std::string escape(std::string_view bytes) {
  std::string text;
  text.reserve(bytes.size());
  while (!bytes.empty()) {
    const std::size_t size = printable_size(bytes);
    if (size == 0) {
      text += fmt::format("\\x{:02x}", static_cast<unsigned char>(bytes.front()));
    } else if (bytes.front() == '\\') {
      text += "\\\\";
    } else {
      text += bytes.substr(0, size);
    }
    bytes.remove_prefix(std::max<std::size_t>(size, 1));
  }
  return text;
}

std::string display_text(std::string_view raw, Naming naming) {
  return render(raw, naming, Extent::whole);
}

std::string display(const KeyName& name, Naming naming) {
  if (name.whole()) return display_text(name.head, naming);
  return fmt::format("{}\\...[{} bytes, {:016x}]",
                     render(without_cut_character(name.head), naming, Extent::cut), name.length,
                     name.id);
}

}  // namespace hotkeyd

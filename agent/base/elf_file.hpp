#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <unordered_map>

#include "base/descriptor.hpp"

struct Elf;

namespace hotkeyd {

// A program or a library, as far as one that is stripped describes itself. Addresses are those in
// the file, before it is loaded anywhere.
class ElfFile {
 public:
  struct Symbol {
    std::uint64_t address = 0;
    std::uint64_t size = 0;
    std::uint64_t file_offset = 0;
  };
  struct Code {
    std::uint64_t address = 0;
    std::span<const std::uint8_t> bytes;  // valid as long as this object
  };

  // A file that cannot be read has no symbols and no code.
  explicit ElfFile(const std::string& path);

  [[nodiscard]] std::optional<Symbol> exported(std::string_view name) const;
  [[nodiscard]] const Code& code() const { return code_; }
  [[nodiscard]] std::uint64_t entry() const { return entry_; }

 private:
  Descriptor file_;
  std::unique_ptr<Elf, int (*)(Elf*)> elf_;
  std::unordered_map<std::string_view, Symbol> symbols_;
  Code code_;
  std::uint64_t entry_ = 0;
};

}  // namespace hotkeyd

#pragma once

#include <cstdint>
#include <vector>

#include "base/elf_file.hpp"
#include "hotkeyd/cpu.h"

namespace hotkeyd {

// The places in a server's code that tell what it is doing, as hk_image holds them. They come from
// the functions that it exports for its modules, so they need no debug data.
std::vector<std::uint32_t> find_landmarks(const ElfFile& program);

}  // namespace hotkeyd

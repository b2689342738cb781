#pragma once

#include <span>

#include "hotkeyd/cpu.h"
#include "model/sample.hpp"

namespace hotkeyd {

// The caller adds the time and the seconds. The sample's key is a view of `key`.
CpuSample decode_cpu_record(const hk_chunk& header, const hk_cpu_record& record,
                            std::span<const std::byte> key);

}  // namespace hotkeyd

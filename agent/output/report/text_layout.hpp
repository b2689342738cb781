#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

namespace hotkeyd {

inline constexpr std::size_t kReportColumns = 100;

using Row = std::vector<std::string>;

// Right-aligns every column but the last, which holds a name and is never padded or cut. The
// others must be ASCII. A column that is empty below its heading, the first row, is left out.
std::string aligned(const std::vector<Row>& rows);

// Breaks a sentence at spaces to fit kReportColumns, with later lines indented as far as `lead`.
std::string wrapped(std::string_view lead, std::string_view sentence);

}  // namespace hotkeyd

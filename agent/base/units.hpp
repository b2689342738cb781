#pragma once

#include <string>

// Numbers for people: three significant digits. Append "/s" for a rate.
namespace hotkeyd {

std::string format_count(double count);      // 0.5, 950, 12.3k, 1.2M
std::string format_bytes(double bytes);      // 512 B, 4.2 MB; powers of 1,000
std::string format_seconds(double seconds);  // 45 us, 3.2 ms, 2 s
std::string format_percent(double share);    // of a share from 0 to 1: <0.1%, 2.5%, 50%, >99.9%

}  // namespace hotkeyd

#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

// Reading /proc. A process can exit at any moment, so what is gone reads as empty.
namespace hotkeyd::procfs {

std::string path(int pid, std::string_view file);
std::string read(int pid, std::string_view file);
std::string link(int pid, std::string_view file);
// The entries of a folder whose names are numbers: processes, threads or descriptors.
std::vector<int> numbered_entries(const std::string& folder);
struct Mapping {
  std::uint64_t begin = 0;
  std::uint64_t end = 0;
  bool executable = false;
  std::string file;
};

// Those of files.
std::vector<Mapping> mappings(int pid);

// A field of /proc/PID/status.
std::string status(int pid, std::string_view field);

}  // namespace hotkeyd::procfs

#include "discovery/procfs.hpp"

#include <dirent.h>
#include <fmt/core.h>

#include <charconv>
#include <filesystem>
#include <fstream>
#include <memory>
#include <sstream>

namespace hotkeyd::procfs {

std::string path(int pid, std::string_view file) { return fmt::format("/proc/{}/{}", pid, file); }

std::string read(int pid, std::string_view file) {
  std::ostringstream text;
  text << std::ifstream(path(pid, file)).rdbuf();
  std::string content = std::move(text).str();
  if (content.ends_with('\n')) content.pop_back();
  return content;
}

std::string link(int pid, std::string_view file) {
  std::error_code gone;
  return std::filesystem::read_symlink(path(pid, file), gone);
}

std::vector<int> numbered_entries(const std::string& folder) {
  std::vector<int> numbers;
  const std::unique_ptr<DIR, int (*)(DIR*)> entries(opendir(folder.c_str()), closedir);
  while (const dirent* entry = entries ? readdir(entries.get()) : nullptr) {
    const std::string_view name = entry->d_name;
    int number = 0;
    if (std::from_chars(name.begin(), name.end(), number).ec == std::errc{})
      numbers.push_back(number);
  }
  return numbers;
}

std::vector<Mapping> mappings(int pid) {
  std::vector<Mapping> found;
  std::ifstream maps(path(pid, "maps"));
  for (std::string line; std::getline(maps, line);) {
    const std::size_t file = line.find('/');
    if (file == std::string::npos) continue;
    Mapping mapping{.file = line.substr(file)};
    char dash = 0;
    std::string permissions;
    std::istringstream(line) >> std::hex >> mapping.begin >> dash >> mapping.end >> permissions;
    mapping.executable = permissions.find('x') != std::string::npos;
    found.push_back(std::move(mapping));
  }
  return found;
}

std::string status(int pid, std::string_view field) {
  std::ifstream file(path(pid, "status"));
  const std::string prefix = fmt::format("{}:\t", field);
  for (std::string line; std::getline(file, line);)
    if (line.starts_with(prefix)) return line.substr(prefix.size());
  return {};
}

}  // namespace hotkeyd::procfs

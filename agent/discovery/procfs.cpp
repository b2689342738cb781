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

std::string status(int pid, std::string_view field) {
  std::ifstream file(path(pid, "status"));
  const std::string prefix = fmt::format("{}:\t", field);
  for (std::string line; std::getline(file, line);)
    if (line.starts_with(prefix)) return line.substr(prefix.size());
  return {};
}

}  // namespace hotkeyd::procfs

#include "cells.hpp"

#include <absl/strings/numbers.h>
#include <absl/strings/str_split.h>
#include <fmt/core.h>

#include <fstream>
#include <map>

namespace hotkeyd::bench {
namespace {

using Fields = std::vector<std::string>;
using Row = std::map<std::string, std::string>;

const std::string& field(const Row& row, const std::string& column) {
  if (!row.contains(column)) throw std::runtime_error("a shape lacks the column " + column);
  return row.at(column);
}

double number(absl::string_view text) {
  double value = 0;
  if (text != "N/A" && !absl::SimpleAtod(text, &value))
    throw std::runtime_error(fmt::format("'{}' in a shape is not a number", std::string(text)));
  return value;
}

double write_share(const std::string& operations) {
  double share = 0;
  for (const absl::string_view operation : absl::StrSplit(operations, ' ')) {
    const std::pair<std::string, std::string> part = absl::StrSplit(operation, ':');
    if (!part.first.starts_with("get")) share += number(part.second);
  }
  return std::min(share, 1.0);
}

Cell cell_of(const Row& row) {
  const auto size = [&](const char* column) {
    return static_cast<std::size_t>(number(field(row, column)));
  };
  return {"shape-" + field(row, "cluster"),
          {.write_share = write_share(field(row, "operations")),
           .miss_share = number(field(row, "miss_ratio")),
           .zipf_exponent = number(field(row, "zipf_alpha")),
           .key_size = std::max<std::size_t>(size("key_bytes"), 8),
           .value_size = size("value_bytes")}};
}

}  // namespace

std::vector<Cell> grid_cells() {
  constexpr std::size_t kMegabyte = 1'000'000;
  const std::vector<std::string> syscall{"--hook", "syscall"};
  return {
      {"get", {}},
      {"get-p16", {.depth = 16}},
      {"get-p256", {.depth = 256}},
      {"set", {.write_share = 1}},
      {"set-p16", {.write_share = 1, .depth = 16}},
      {"mget100", {.read = Read::mget}},
      {"mget100-p16", {.read = Read::mget, .depth = 16}},
      {"evalsha", {.read = Read::evalsha}},
      {"evalsha-p16", {.read = Read::evalsha, .depth = 16}},
      {"conns1", {.connections = 1}},
      {"conns5000", {.connections = 5000}},
      {"reconnect", {.reconnects = true}},
      {"unix", {.transport = Transport::unix_socket}},
      {"unix-p16", {.depth = 16, .transport = Transport::unix_socket}},
      {"threads4", {.io_threads = 4}},
      {"key512", {.key_size = 512}},
      {"key512-p16", {.key_size = 512, .depth = 16}},
      {"value8-p256", {.value_size = 8, .depth = 256}},
      {"value20k", {.value_size = 20'000}},
      {"set-value20k-p16", {.write_share = 1, .value_size = 20'000, .depth = 16}},
      {"value1m", {.value_size = kMegabyte, .connections = 10}},
      {"set-value1m", {.write_share = 1, .value_size = kMegabyte, .connections = 10}},
      {"bursty", {}, {}, Rhythm::bursty},
      {"onset", {}, {}, Rhythm::onset},
      {"neighbour", {}, {}, Rhythm::neighbour},
      {"syscall", {}, syscall},
      {"syscall-p16", {.depth = 16}, syscall},
      {"syscall-unix", {.transport = Transport::unix_socket}, syscall},
      {"syscall-reconnect", {.reconnects = true}, syscall},
      {"syscall-onset", {}, syscall, Rhythm::onset},
      {"syscall-neighbour", {}, syscall, Rhythm::neighbour},
      {"exact", {}, {"--exact"}},
      {"exact-p16", {.depth = 16}, {"--exact"}},
      {"tls-unread", {.transport = Transport::tls}},
      {"tls", {.transport = Transport::tls}, {"--tls"}},
      {"tls-p16", {.depth = 16, .transport = Transport::tls}, {"--tls"}},
  };
}

std::vector<Cell> read_shapes(const std::string& path) {
  std::ifstream file(path);
  if (!file) throw std::runtime_error("cannot read " + path);
  Fields columns;
  std::vector<Cell> cells;
  for (std::string line; std::getline(file, line);) {
    const Fields fields = absl::StrSplit(line, absl::ByAnyChar(",\r"), absl::SkipEmpty());
    if (columns.empty()) {
      columns = fields;
    } else if (!fields.empty()) {
      Row row;
      for (std::size_t index = 0; index < std::min(columns.size(), fields.size()); ++index)
        row[columns[index]] = fields[index];
      cells.push_back(cell_of(row));
    }
  }
  return cells;
}

}  // namespace hotkeyd::bench

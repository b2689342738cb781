#pragma once

#include <string>
#include <vector>

#include "workload.hpp"

namespace hotkeyd::bench {

enum class Rhythm : std::uint8_t {
  steady,
  bursty,     // clients work and rest by turns
  onset,      // only the first second of load on an idle server is measured, many times over
  neighbour,  // the watched server is idle, and the cost is its twin's
};

// One row of the grid: a load, and how hotkeyd is run on it.
struct Cell {
  std::string name;
  Workload workload;
  std::vector<std::string> agent_options;
  Rhythm rhythm = Rhythm::steady;

  bool is_plain() const { return agent_options.empty() && rhythm == Rhythm::steady; }
};

// Each departs from GET of 64 bytes over 50 connections in the ways that its name says.
std::vector<Cell> grid_cells();

// From a CSV file with the columns cluster, miss_ratio, key_bytes, value_bytes, operations (as in
// "get:0.9 set:0.1") and zipf_alpha. Every operation but get and gets is sent as SET.
std::vector<Cell> read_shapes(const std::string& path);

}  // namespace hotkeyd::bench

#pragma once

#include "model/snapshot.hpp"
#include "output/live/table.hpp"
#include "output/live/text.hpp"

// The parts of the screen that are sentences.
namespace hotkeyd::live {

std::string clock_text(WallTime time);  // local time, as 02:15:04

// The load, where the CPU goes, whether the figures can be trusted, and the verdict.
Lines summary_pane(const ServerView& server, int width);
// What there is to say about a row, the most urgent first. `whole` adds the rest.
Lines detail_pane(const TableRow& row, Tab tab, const ServerView& server, WallTime now, int width,
                  bool whole);
Lines help_pane(int width);

}  // namespace hotkeyd::live

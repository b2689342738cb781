#pragma once

#include "fuzz/target.hpp"
#include "unit/parser/traffic.hpp"

// What the targets of the two parsers share.
namespace hotkeyd::fuzz {

struct Exchange {
  std::string requests;
  std::string replies;
};

// Plays the exchange on a new connection, split in a way that the seed picks, and returns the
// samples. It requires that all is parsed and that no byte equal to kMarker reaches the ring.
std::vector<SeenRequest> play_privately(const Exchange& exchange, unsigned seed);

// Plays the exchange with sampling, gaps, lost chunks and late replies. It requires that samples
// are sound, and that another connection is still understood afterwards.
void play_roughly(const Exchange& exchange, unsigned seed);

// The same command, size and keys, whatever became of the reply.
bool same_request(const SeenRequest& one, const SeenRequest& other);

}  // namespace hotkeyd::fuzz

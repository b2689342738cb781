#pragma once

#include "model/snapshot.hpp"

namespace hotkeyd {

// Works out the share of the server's requests that was lost, unparsed, encrypted or came during a
// pause. Where that is material, it adds a warning for each cause, with its share and remedy.
void judge_coverage(ServerView& server);

}  // namespace hotkeyd

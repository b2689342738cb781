#pragma once

#include "config/assignment.hpp"
#include "model/settings.hpp"

// These throw UsageError, and never repeat the URL: a mistaken one may hold a password.
namespace hotkeyd::config {

FeedAddress to_feed_address(const Assignment& given);

// From `file`, or from the environment if that is null.
void read_feed_password(FeedAddress& address, const Assignment* file);

}  // namespace hotkeyd::config

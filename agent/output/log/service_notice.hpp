#pragma once

#include "model/snapshot.hpp"

// Tells systemd how the run is going. Outside a service, none of these does anything.
namespace hotkeyd::service_notice {

void ready();
// Feeds the watchdog.
void alive();
// Sets the line in `systemctl status`. Any user can read that, so it names no key.
void show(const Snapshot& snapshot);
void stopping();

}  // namespace hotkeyd::service_notice

#pragma once

#include "model/snapshot.hpp"

// Tells systemd how the run is going. Outside a service, none of these does anything.
// The first notice starts the thread that sends them, so privileges must be dropped by then.
namespace hotkeyd::service_notice {

void ready();
// Feeds the watchdog.
void alive();
// Sets the line in `systemctl status`. Any user can read that, so it names no key.
void show(const Snapshot& snapshot);
void stopping();
// Waits for the notices to be sent, but gives up on a manager that has stalled.
void flush();

}  // namespace hotkeyd::service_notice

#pragma once

#include <cstdint>

#include "hotkeyd/servers.h"

// Changes to the table of watched servers, ordered so that a hook may read it at any moment.
namespace hotkeyd {

// Returns null if there is no room.
hk_server* add_server(hk_server_table& table, const hk_server& server);
void remove_server(hk_server_table& table, hk_server& server);

}  // namespace hotkeyd

/* The names by which a server gives itself away. */
#pragma once

/* Whatever its program is called, a Redis or Valkey has this thread. Forks and wrappers do not. */
#define HK_SERVER_THREAD "bio_close_file"

/* How the names of that thread and of the usual programs begin. Not all of those name threads. */
enum { HK_TELLING_NAME_BYTES = 8 };
static const char hk_telling_names[][HK_TELLING_NAME_BYTES + 1] = {
    "bio_clos", "redis-se", "valkey-s", "keydb-se", "dragonfl",
};

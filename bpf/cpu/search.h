/* Finding the layout, in a tick that falls in a command. Every pointer in `server` is tried as a
 * client, and every pointer in that as `argv`. They fit if the first argument names a known
 * command, and the client also points to that command's entry. Only offsets are sent. */
#pragma once

#include "cpu/client.h"

enum { SEARCHED_SERVER_WORDS = 512, SEARCHED_CLIENT_WORDS = 32, SEARCHED_CONNECTION_WORDS = 8 };

/* The server keeps the time in microseconds, and sets it as each command begins. That is its most
 * recent such time. */
HK_GLOBAL int find_clock(__u32 from) {
  const __u64 day_us = 86400ULL * 1000000;
  struct tick_scratch* scratch = tick_scratch();
  const struct hk_image* image = scratch ? image_of(scratch) : 0;
  if (!image || from >= image->server.size) return 0;
  const __u64 size = at_most(image->server.size - from, sizeof(scratch->page));
  if (!hk_copy_from_server(scratch->page, size, image->server.begin + from)) return 0;
  const __u64 end = image->wall_clock_us + day_us;
  for (__u32 i = 0; i < PAGE_WORDS && i < size / 8; i++) {
    const __u64 time = scratch->page[i];
    if (end - time > 2 * day_us || time <= scratch->string.size) continue;
    scratch->string.size = time;
    scratch->fit.layout.clock = from + (8 * i);
  }
  return 0;
}

HK_GLOBAL int may_be_descriptor(__u32 number) {
  enum { IOV_MAX = 1024 }; /* a connection holds this too */
  return number != IOV_MAX && connected_socket(number);
}

/* A connection points back to its client. */
HK_GLOBAL int find_descriptors(__u64 connection, __u64 client) {
  struct tick_scratch* scratch = tick_scratch();
  if (!scratch || !may_be_address(connection)) return false;
  __u32* ints = scratch->connection_ints;
  if (!hk_copy_from_server(ints, sizeof(scratch->connection_ints), connection)) return false;
  bool points_back = false;
  for (int i = 0; i < CONNECTION_INTS / 2 && !points_back; i++)
    points_back = ((const __u64*)ints)[i] == client;
  if (!points_back) return false;
  for (int i = 0; i < CONNECTION_INTS; i++)
    if (may_be_descriptor(ints[i])) scratch->fit.layout.descriptors |= 1U << i;
  return true;
}

HK_GLOBAL int try_argv(__u64 client, __u32 offset) {
  struct tick_scratch* scratch = tick_scratch();
  if (!scratch) return 0;
  const __u64 argv = scratch->client[(offset / 8) & (CLIENT_WORDS - 1)];
  if (!read_names(argv)) return 0;
  struct hk_layout* layout = &scratch->fit.layout;
  layout->argv = offset;
  layout->counts = layout->connection = layout->descriptors = 0;
  for (int i = 0; i < COUNT_CANDIDATES; i++) {
    const __u32 count = count_candidate(scratch, offset, i);
    if (count - 1 < MOST_ARGUMENTS && find_argument(argv, count - 1)) layout->counts |= 1 << i;
  }
  if (!layout->counts) return 0;
  find_command_fields(~0ULL);
  const __u64 commands = layout->commands;
  if (!commands) return 0;
  /* Within a transaction, the client's last command is EXEC. */
  scratch->names[1] = (struct hk_word){{hk_pack("exec\0\0\0\0")}};
  if (scratch->output.record.landmarks & 1 << HK_IN_EXEC) find_command_fields(~0ULL);
  layout->commands |= commands;
  /* The first word is the client's id. */
  for (int i = 1; i < SEARCHED_CONNECTION_WORDS; i++) {
    if (!find_descriptors(scratch->client[i], client)) continue;
    layout->connection = 8 * i;
    break;
  }
  hk_send_to_agent(&scratch->fit, sizeof(scratch->fit));
  return 0;
}

HK_GLOBAL int try_client(__u64 client, __u32 offset) {
  struct tick_scratch* scratch = tick_scratch();
  if (!scratch || !hk_copy_from_server(scratch->client, sizeof(scratch->client), client)) return 0;
  scratch->fit.layout.client = offset;
  for (__u32 i = 1; i < SEARCHED_CLIENT_WORDS; i++)
    if (may_be_address(scratch->client[i])) try_argv(client, 8 * i);
  return 0;
}

HK_GLOBAL int search_for_layout(void) {
  enum { CLOCK_PAGES = 7 }; /* as far as an offset can count */
  struct tick_scratch* scratch = tick_scratch();
  const struct hk_image* image = scratch ? image_of(scratch) : 0;
  if (!image) return 0;
  scratch->fit.chunk = scratch->output.chunk;
  scratch->fit.chunk.flags = HK_CHUNK_LAYOUT;
  scratch->fit.layout = (struct hk_layout){0};
  scratch->string.size = 0;
  for (__u32 page = 0; page < CLOCK_PAGES; page++) find_clock(page * sizeof(scratch->page));

  const __u64 size = at_most(image->server.size, 8 * SEARCHED_SERVER_WORDS);
  if (!hk_copy_from_server(scratch->page, size, image->server.begin)) return 0;
  for (__u32 i = 1; i < SEARCHED_SERVER_WORDS && i < size / 8; i++)
    if (may_be_address(scratch->page[i])) try_client(scratch->page[i], 8 * i);
  return 0;
}

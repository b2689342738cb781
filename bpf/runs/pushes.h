/* Messages to subscribers. No request asks for them, so no run would ever count their bytes. */
#pragma once

#include "resp/arguments.h"
#include "runs/sampling.h"

/* A message begins as `*3 $7 message`, `*4 $8 pmessage` or `*3 $8 smessage`, with a line for each
 * part; in RESP3, with `>` for `*`. */
HK_INLINE bool begins_with_message(__u64 address) {
  enum { NAME_OFFSET = 8 };
  __u64 name = 0;
  if (!hk_copy_from_server(&name, sizeof(name), address + NAME_OFFSET)) return false;
  return name == hk_pack("message\r") || name == hk_pack("pmessage") || name == hk_pack("smessage");
}

/* Tosses the coin for a write that is no run's. Most are replies to reads that were not sampled, so
 * under sampling fewer are looked at than of the reads. */
HK_INLINE bool consider_write(struct call* call) {
  enum { FEWER = 4 };
  struct hk_server* server = call->server;
  const __u32 period = *(const volatile __u32*)&server->period;
  call->weight = period > 1 ? period * FEWER : period;
  server->write_random = hk_next_random(server->write_random);
  return period && hk_one_in(call->weight, server->write_random);
}

HK_INLINE void take_push(const struct call* call, bool vectored) {
  __u64 address = call->buffer;
  if (vectored && !hk_copy_from_server(&address, sizeof(address), call->buffer)) return;
  if (address && begins_with_message(address))
    __sync_fetch_and_add(&call->server->counters.pushed_bytes, (__u64)call->size * call->weight);
}

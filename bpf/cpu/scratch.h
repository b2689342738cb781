/* The room that the tick hook works in. It holds copies of the server's memory, values and all, so
 * only `output` is ever sent. */
#pragma once

#include "hotkeyd/cpu.h"
#include "maps.h"
#include "resp/arguments.h"

enum {
  PAGE_WORDS = 1024, /* a power of two */
  CLIENT_WORDS = 64, /* the fields that matter lie early in a client */
  CONNECTION_INTS = 24,
};

/* A command as a client holds it. */
struct arguments {
  __u64 argv;
  __u32 argc;
  __u32 command;
};

struct tick_scratch {
  __u32 pid;
  __u32 depth; /* how many commands' functions are on the stack */
  struct hk_layout layout;
  struct hk_address_range string; /* the last argument that was looked up */
  struct hk_word word;            /* likewise, folded */
  struct hk_word names[2];        /* arguments 0 and 1 */
  struct arguments arguments;
  struct hk_request request;
  struct connection connection;
  __u64 page[PAGE_WORDS]; /* of the stack, or of `server` */
  __u64 client[CLIENT_WORDS];
  __u32 connection_ints[CONNECTION_INTS];
  struct {
    struct hk_chunk chunk;
    struct hk_layout layout;
  } fit;
  struct {
    struct hk_chunk chunk;
    struct hk_cpu_record record;
    __u8 key[HK_MAX_KEY_BYTES];
  } output;
};

struct {
  __uint(type, BPF_MAP_TYPE_PERCPU_ARRAY);
  __uint(max_entries, 1);
  __type(key, __u32);
  __type(value, struct tick_scratch);
} tick_space SEC(".maps");

struct {
  __uint(type, BPF_MAP_TYPE_HASH);
  __uint(map_flags, BPF_F_NO_PREALLOC);
  __uint(max_entries, HK_MAX_SERVERS);
  __type(key, __u32);
  __type(value, struct hk_image);
} images SEC(".maps");

_Static_assert(BPF_RINGBUF_HDR_SZ + sizeof(((struct tick_scratch*)0)->output) <= HK_MAX_CHUNK_BYTES,
               "chunk size");

HK_INLINE struct tick_scratch* tick_scratch(void) {
  const __u32 only = 0;
  return bpf_map_lookup_elem(&tick_space, &only);
}

HK_INLINE const struct hk_image* image_of(const struct tick_scratch* scratch) {
  return bpf_map_lookup_elem(&images, &scratch->pid);
}

/* 0 if it cannot be read. */
HK_INLINE __u64 word_at(__u64 address) {
  __u64 word = 0;
  hk_copy_from_server(&word, sizeof(word), address);
  return word;
}

/* Reading what is not mapped costs a fault, so numbers that cannot be addresses are not tried. */
HK_INLINE bool may_be_address(__u64 word) { return word >= 1 << 20 && word < 1ULL << 48; }

HK_INLINE bool is_within(const struct hk_address_range* range, __u64 address) {
  return address - range->begin < range->size;
}

/* A size that the verifier can see is at most `most`. */
HK_INLINE __u64 at_most(__u64 size, __u64 most) {
  asm volatile("" : "+r"(size));
  if (size > most) size = most;
  asm volatile("" : "+r"(size));
  return size;
}

/* How the parser looks a command up. The agent fills the table from commands.h before loading. */
#pragma once

#include "hotkeyd/limits.h"
#include "hotkeyd/records.h"

/* Which keywords among a command's arguments say where more keys are. */
enum hk_grammar {
  HK_GRAMMAR_NONE,
  HK_GRAMMAR_COUNT,   /* a number, then that many keys */
  HK_GRAMMAR_STREAMS, /* the first half of what follows STREAMS */
  HK_GRAMMAR_STORE,   /* after STORE or STOREDIST */
  HK_GRAMMAR_MIGRATE,
  HK_GRAMMAR_STRALGO,
  HK_GRAMMAR_CLIENT,
  HK_GRAMMAR_CLIENT_REPLY,
  HK_GRAMMAR_HELLO,
  HK_GRAMMAR_CLUSTER,
};

enum hk_command_flag {
  HK_COMMAND_UNANSWERED = 1 << 0,  /* it gets pushes, and no ordinary reply */
  HK_COMMAND_ELEMENTWISE = 1 << 1, /* its reply is taken element by element */
  HK_COMMAND_REPLICATION = 1 << 2, /* not client load */
  HK_COMMAND_RESETS = 1 << 3,
  HK_COMMAND_SELECTS = 1 << 4,
};

/* What tells one use of a command from another, where no key does. Scripts come last. */
enum hk_label {
  HK_LABEL_NONE,
  HK_LABEL_GLOB,        /* argument 1 */
  HK_LABEL_MATCH,       /* the glob after MATCH */
  HK_LABEL_SCRIPT_TEXT, /* a digest of argument 1 */
  HK_LABEL_SCRIPT_SHA,
  HK_LABEL_FUNCTION,
};

enum { HK_LAST_ARGUMENT = -1, HK_LAST_BUT_ONE = -2 };

/* Arguments are numbered from the name, which is 0. */
struct hk_syntax {
  __u8 first_key; /* 0 for none */
  __s8 last_key;  /* negative ones count from the end */
  __u8 step;
  __u8 grammar;
  __u8 first_keyword; /* where the grammar starts */
  __u8 flags;
};

/* A name as three words, folded by hk_fold() and padded with zeros. */
struct hk_word {
  __u64 part[HK_MAX_WORD_BYTES / 8];
};

struct hk_command {
  struct hk_word name;
  struct hk_syntax syntax;
  __u8 label;
  __u8 unused;
};
HK_ASSERT_SIZE(struct hk_command, 32);

struct hk_command_table {
  __u64 multiplier; /* chosen so that every name is within HK_COMMAND_PROBES of its bucket */
  __u16 buckets[(1 << HK_COMMAND_BUCKET_BITS) + HK_COMMAND_PROBES];
  struct hk_command commands[HK_MAX_COMMANDS];
};

/* Keeps the first `size` bytes of a little-endian word; `size` is below 8. */
static inline __u64 hk_first_bytes(__u64 bytes, __u32 size) {
  return bytes & ((1ULL << (8 * size)) - 1);
}

/* Lower-cases up to 8 bytes. It changes other bytes too, but alike in the table and on the wire. */
static inline __u64 hk_fold(__u64 bytes, __u32 size) {
  bytes |= 0x2020202020202020ULL;
  return size < 8 ? hk_first_bytes(bytes, size) : bytes;
}

static inline void hk_fold_word(struct hk_word* word, __u32 size) {
  word->part[0] = hk_fold(word->part[0], size);
  word->part[1] = size > 8 ? hk_fold(word->part[1], size - 8) : 0;
  word->part[2] = size > 16 ? hk_fold(word->part[2], size - 16) : 0;
}

static inline __u64 hk_command_bucket(const struct hk_word* name, __u64 multiplier) {
  const __u64 mixed = name->part[0] + (name->part[1] * 31) + (name->part[2] * 961);
  return ((mixed ^ (mixed >> 29)) * multiplier) >> (64 - HK_COMMAND_BUCKET_BITS);
}

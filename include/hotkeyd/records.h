/* What leaves the kernel. The ring carries chunks: a header, then records, each 8-byte aligned.
 * A chunk comes from one system call on one connection, so it holds requests or replies. */
#pragma once

#include <linux/types.h>

#ifdef __cplusplus
#define HK_ASSERT_SIZE(type, size) static_assert(sizeof(type) == (size))
#else
#define HK_ASSERT_SIZE(type, size) _Static_assert(sizeof(type) == (size), #type)
#endif

enum hk_chunk_flag {
  /* These hold before the chunk's records. */
  HK_CHUNK_REPLIES = 1 << 0,
  HK_CHUNK_FIRST_BYTE = 1 << 1, /* nothing was sent on the connection before */
  HK_CHUNK_AFTER_GAP = 1 << 2,  /* requests went by unseen */
  /* These hold after them. */
  HK_CHUNK_POSITION_KNOWN = 1 << 3, /* the requests are certainly not bytes inside a value */
  HK_CHUNK_SETTLED = 1 << 4,        /* every request so far has had exactly its reply */
  HK_CHUNK_UNPAIRED = 1 << 5,       /* the requests that still wait will not be paired */
  HK_CHUNK_MALFORMED = 1 << 6,      /* the run began inside a value */
  HK_CHUNK_CLOSED = 1 << 7,
  HK_CHUNK_ALIGNED = 1 << 8, /* the run is all arrays, began with a read and ends with this one */

  /* These come from the tick hook, and hold one struct of cpu.h in place of records. */
  HK_CHUNK_CPU = 1 << 9,
  HK_CHUNK_LAYOUT = 1 << 10,
};

struct hk_chunk {
  __u64 time_ns;    /* CLOCK_MONOTONIC */
  __u32 connection; /* the socket's inode */
  __u32 draw;       /* equal in reads that one toss of the coin chose */
  __u32 pid : 31;
  __u32 decrypted : 1;
  __u16 sequence; /* counts the connection's chunks, so that a lost one shows */
  __u16 flags;
  __u8 address[16]; /* the client's, as IPv6 or IPv4-mapped; zeros for a Unix socket */
};
HK_ASSERT_SIZE(struct hk_chunk, 40);

enum hk_record_type {
  HK_RECORD_KEY_PART, /* a piece of a key; more follow */
  HK_RECORD_KEY,      /* a key's last or only piece */
  HK_RECORD_COMMAND,  /* ends a request, after its keys */
  HK_RECORD_ELEMENT,  /* one element of the array that the next reply record ends */
  HK_RECORD_REPLY,
};

/* Followed by `size` bytes, padded with zeros to a multiple of 8. */
struct hk_key_record {
  __u8 type;
  __u8 unused;
  __u16 size;
  __u32 length; /* of the whole key */
};
HK_ASSERT_SIZE(struct hk_key_record, 8);

enum hk_request_flag {
  HK_REQUEST_SILENT = 1 << 0,     /* no reply is due */
  HK_REQUEST_SELECTS = 1 << 1,    /* its one key record holds a database number */
  HK_REQUEST_NAMES_SELF = 1 << 2, /* its one key record holds the client's name */
};

struct hk_command_record {
  __u8 type;
  __u8 flags;
  __u16 command; /* index into hk_command_table.commands; 0 for an unknown one */
  __u32 keys;    /* how many of the key records before it count, from the first */
  __u32 weight;  /* how many requests it stands for; 0 if it only keeps the pairing in step */
  __u32 bytes;
};
HK_ASSERT_SIZE(struct hk_command_record, 16);

enum hk_reply_kind {
  HK_REPLY_VALUE,
  HK_REPLY_NULL,
  HK_REPLY_EMPTY, /* an aggregate without elements */
  HK_REPLY_ZERO,
  HK_REPLY_MINUS_TWO,
  HK_REPLY_NONE, /* the status "none" */
  HK_REPLY_QUEUED,
  HK_REPLY_ERROR,
  HK_REPLY_REDIRECT,
};

struct hk_reply_record {
  __u8 type;
  __u8 kind;
  __u16 unused;
  __u32 bytes;
};
HK_ASSERT_SIZE(struct hk_reply_record, 8);

/* The CPU sampler: what the agent tells the tick hook about a server, and what comes back. */
#pragma once

#include "hotkeyd/limits.h"
#include "hotkeyd/records.h"

/* Places in the server's code. An address on the stack that falls in one says what is running. */
enum hk_landmark {
  HK_NOWHERE,
  HK_IN_COMMAND, /* call() has called the command's own function */
  HK_IN_DISPATCH,
  HK_IN_EXEC,
  HK_IN_YIELD, /* a long script, or loading, lets the event loop turn */
  HK_IN_NETWORK,
  HK_IN_CONNECTING,
  HK_IN_TLS,
  HK_IN_EXPIRY,
  HK_IN_EVICTION,
  HK_IN_PERSISTENCE,
  HK_IN_REPLICATION,
  HK_IN_FEEDING_LOG, /* these two pass one command's effect on */
  HK_IN_FEEDING_REPLICAS,
};

enum {
  HK_LANDMARK_BITS = 4,
  HK_MAX_LANDMARKS = 512, /* a power of two */
  HK_MAX_LABEL_BYTES = 256,
  HK_TLS_LIBRARIES = 2,
};

/* Where the server keeps what it is running, as byte offsets. The hook reports each layout that it
 * finds to fit, and the agent settles on one. A 0 is an offset that is not known. */
struct hk_layout {
  __u16 client;       /* in `server`: the pointer to the client whose command runs */
  __u16 inner_client; /* in `server`: likewise for a command that a script has called */
  __u16 clock;        /* in `server`: the time at which the command began */
  __u16 argv;         /* in a client */
  __u16 connection;   /* in a client */
  __u16 counts;       /* a bit for each int beside `argv` that may be `argc` */
  __u32 descriptors;  /* a bit for each int of a connection that may be its socket */
  __u64 commands;     /* a bit for each word of a client that may point to its command */
};
HK_ASSERT_SIZE(struct hk_layout, 24);

struct hk_address_range {
  __u64 begin;
  __u64 size;
};

/* The value of the `images` map, by process id. */
struct hk_image {
  struct hk_address_range server; /* the global of that name */
  struct hk_address_range code;
  struct hk_address_range tls_code[HK_TLS_LIBRARIES];
  struct hk_layout layout;
  __u64 wall_clock_us; /* lately */
  /* In rising order: an offset in `code`, then the landmark from there up to the next offset. */
  __u32 landmarks[HK_MAX_LANDMARKS];
};

enum hk_cpu_flag {
  HK_CPU_SEARCHED = 1 << 0, /* the layouts that fit have come just before */
  HK_CPU_COMMAND_READ = 1 << 1,
  HK_CPU_HAS_KEY = 1 << 2,
  HK_CPU_FROM_CLIENT = 1 << 3, /* the chunk has its address */
  HK_CPU_FROM_PRIMARY = 1 << 4,
  HK_CPU_NESTED = 1 << 5, /* a script or EXEC has called another command */
};

/* Follows a chunk's header. The key comes next, up to HK_MAX_KEY_BYTES of it. */
struct hk_cpu_record {
  __s32 system_call; /* negative in user mode */
  __u16 landmarks;   /* a bit for each that was found */
  __u16 flags;
  __u16 command;     /* the client's, as in hk_command_record */
  __u16 key_command; /* the one that named the key, which a script may have called */
  __u32 began;       /* tells one execution from the next; 0 if the clock is not known */
  __u32 key_length;
  __u32 label_size;
  __u8 label[HK_MAX_LABEL_BYTES]; /* see enum hk_label */
};
HK_ASSERT_SIZE(struct hk_cpu_record, 24 + HK_MAX_LABEL_BYTES);

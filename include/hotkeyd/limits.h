/* Bounds that the kernel side and the agent agree on. */
#pragma once

enum {
  HK_MAX_SERVERS = 512,       /* a power of two; entry 0 stands for "none" */
  HK_SERVER_BUCKETS = 4096,   /* a power of two */
  HK_SERVERS_PER_BUCKET = 4,  /* how far a hook follows a bucket's chain */
  HK_MAX_CONNECTIONS = 32768, /* beyond this the least recently sampled one is forgotten */
  HK_MAX_KEY_BYTES = 8192,    /* of a longer key, only this much leaves the kernel */
  HK_MAX_WORD_BYTES = 24,     /* longer arguments are never a command's name or a keyword */
  HK_MAX_COMMANDS = 512,      /* a power of two */
  HK_COMMAND_BUCKET_BITS = 12,
  HK_COMMAND_PROBES = 2,
  HK_FOLLOWED_COUNTERS = 4096, /* a power of two */
  HK_ENTRY_COUNTS = 64,        /* a power of two */
  HK_LONGEST_PERIOD = 65536,
  HK_ALLOWANCE_SHIFT = 9, /* 0.2% of the time */
  HK_RING_BYTES = 4 << 20,
  HK_MAX_CHUNK_BYTES = 12288, /* with the ring's own header */

  /* One system call gets at most the product of these in parser steps. A step takes an argument,
   * a reply element, 64 bytes of a key or one byte of an inline command. */
  HK_STEPS_PER_ROUND = 1024,
  HK_ROUNDS = 640,
};

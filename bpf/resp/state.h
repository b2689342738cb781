/* What the parsers remember of a connection, and the room they work in during one call. */
#pragma once

#include <stdbool.h>

#include "hotkeyd/command_table.h"
#include "hotkeyd/records.h"

enum {
  HK_WINDOW_BYTES = 2048,  /* a power of two */
  HK_RECORDS_BYTES = 4096, /* a power of two */
  HK_LOOKAHEAD = 64,       /* a step sees this many bytes, or all that are left */
  HK_SLACK = 128,          /* lets whole words be read and written from any masked offset */
};

/* The unfinished header or word that a call ended in. */
struct hk_carry {
  struct hk_word bytes;
  __u64 size;
};

enum hk_request_phase {
  HK_BETWEEN_REQUESTS,
  HK_AT_COUNT,
  HK_AT_LENGTH,
  HK_IN_WORD, /* the command's name, or a keyword */
  HK_IN_KEY,
  HK_IN_SKIPPED, /* a value, or the CRLF after any argument */
  HK_IN_LINE,    /* an inline command */
};

enum hk_quoting {
  HK_BETWEEN_WORDS,
  HK_UNQUOTED,
  HK_DOUBLE_QUOTED,
  HK_SINGLE_QUOTED,
};

enum hk_reply_mode {
  HK_REPLIES_ON,
  HK_REPLIES_OFF,
  HK_REPLIES_SKIP_NEXT,
  HK_REPLIES_RESUMED, /* during CLIENT REPLY ON, which is answered even after SKIP */
};

struct hk_request {
  __u64 bytes;
  __u32 weight;      /* of its run; 0 if it is only followed */
  __u32 kept_weight; /* that it is counted with; 0 if it is thinned out */
  __u32 arguments;   /* in all; unknown until an inline command ends */
  __u32 index;       /* of the current argument */
  __u32 length;      /* of the current argument */
  __u32 left;        /* of the current argument, with its CRLF */
  __u32 next_key;
  __u32 last_key;
  __u32 next_keyword;
  __u32 keys;
  __u16 command;
  struct hk_syntax syntax;
  __u8 phase;
  __u8 flags;      /* enum hk_request_flag */
  __u8 reply_mode; /* in force after this request */
  __u8 quoting;
  bool on_trial; /* a line that may be part of a value, so that nothing of it may leave */
  struct hk_word inline_word;
  struct hk_carry carry;
};

enum hk_reply_phase { HK_AT_TYPE, HK_IN_BODY, HK_IN_TEXT };

/* Two counters stand in for a stack, so nesting has no limit. */
struct hk_reply {
  __u64 bytes;
  __u64 bytes_before_element;
  __u64 elements_left; /* of the outermost aggregate */
  __u64 nested_left;   /* values inside its current element */
  __u32 left;          /* of the current string, with its CRLF */
  __u8 phase;
  __u8 kind;
  __u8 element_kind;
  bool in_aggregate;
  bool unsolicited; /* a push or an attribute */
  bool element_unsolicited;
  struct hk_carry carry;
};

enum hk_position {
  HK_POSITION_LOST,
  HK_POSITION_LIKELY, /* it looks like a request, but could be bytes inside a value */
  HK_POSITION_KNOWN,
};

/* Both directions of one connection. */
struct hk_stream {
  struct hk_request request;
  struct hk_reply reply;
  __u32 replies_due;
  __u16 sequence;
  __u8 position;
  __u8 reply_mode;
  __u8 unsampled_reads;     /* followed only for the sake of replies that are due */
  __u8 failed_starts;       /* in a row */
  __u8 answered_lines;      /* inline commands that proved real, up to HK_LINES_OF_PROOF */
  __u8 lines_on_trial;      /* that wait for their replies */
  bool needs_exact_replies; /* the run began inside a read, or holds inline text */
  bool entered_on_trial;
  bool request_ended; /* in this run, so that its replies prove something */
  bool awaiting_replies;
  bool wants_elements;
  bool in_transaction;
  bool encrypted;
  bool cluster_bus;
  bool imports_slots; /* the peer is a node that hands over its keys */
};

/* The bytes of one call, seen through a window. Values are jumped over, not copied. */
struct hk_input {
  __u64 address;      /* of the first byte not yet copied or skipped */
  __u64 next_segment; /* the next struct iovec of a writev; else the call's first byte */
  __u32 segment_left;
  __u32 left; /* beyond the window, over all segments */
  __u32 size;
  __u32 at;
  __u32 end;
  __u32 unused;
  __u8 window[HK_WINDOW_BYTES + HK_SLACK];
};

struct hk_output {
  __u32 size;     /* of the records */
  __u32 commands; /* that they stand for */
  struct hk_chunk chunk;
  __u64 records[(HK_RECORDS_BYTES + HK_SLACK) / 8];
};

/* What a call could not deliver. The hook adds it to the server's counters. */
struct hk_losses {
  __u64 unparsed_bytes;
  __u64 unparsed_commands; /* at least */
  __u64 encrypted_bytes;
  __u64 commands;
};

struct hk_scratch {
  struct hk_stream stream;
  struct hk_losses losses;
  __u32 read_weight; /* the sampling period if this read was chosen, else 0 */
  __u32 thinning;    /* above 1, only one sampled request in so many is kept */
  __u64 random;
  __u32 users;
  __u32 searched;    /* bytes of this read, for a place to start */
  bool entry_passed; /* a request has begun in this read */
  struct hk_input input;
  struct hk_output output;
};

enum hk_step { HK_CONTINUE, HK_END_OF_INPUT, HK_MALFORMED };

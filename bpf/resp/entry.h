/* Finding a place to start in a read whose position in the stream is not known, and telling what
 * the read holds when there is none. */
#pragma once

#include "inline_request.h"

enum {
  HK_NO_ENTRY = -1,
  HK_TOO_MANY_DECOYS = -2,
  HK_SCAN_BYTES = HK_WINDOW_BYTES - (2 * HK_LOOKAHEAD),
  HK_MOST_SCANS = 64,
  /* Reads inside large values fail to start a run as a matter of course, and are no loss: no
   * request begins in them. This many in a row mean blindness. */
  HK_FAILED_STARTS_TOLERATED = 250,
  HK_LONG_READ = 4096,
};

#define HK_EACH_BYTE(byte) (0x0101010101010101ULL * (byte))

HK_INLINE bool hk_opens_array(const __u8* text) { return text[0] == '*' && hk_is_digit(text[1]); }

/* Sets the top bit of the first zero byte, and of none before it. */
HK_INLINE __u64 hk_mark_zero(__u64 word) {
  return (word - HK_EACH_BYTE(1)) & ~word & HK_EACH_BYTE(0x80);
}

HK_INLINE __u32 hk_first_marked(__u64 marks) {
  return ((marks & -marks) >> 7) * 0x0001020304050607ULL >> 56;
}

HK_INLINE bool hk_look_at(struct hk_input* input, __u32 offset, __u32 lane) {
  hk_seek(input, offset);
  return hk_refill(lane);
}

/* Returns the offset past a fresh window's first line feed, or 0. With `arrays`, what may be an
 * array's header has to follow. The offset can lie beyond the window's end. */
HK_GLOBAL int hk_scan_window(__u32 lane, __u32 arrays) {
  const struct hk_scratch* scratch = hk_scratch_of(lane);
  if (!scratch) return 0;
  const struct hk_input* input = &scratch->input;
  const __u64 wanted = -(__u64)(arrays & 1);
#pragma GCC unroll 1
  for (__u64 at = 0; at < HK_SCAN_BYTES; at += 8) {
    if (at >= *(const volatile __u32*)&input->end) break;
    const __u8* text = input->window + at;
    const __u64 feeds = hk_load(text) ^ HK_EACH_BYTE('\n');
    if (!hk_mark_zero(feeds)) continue;
    const __u64 header = (hk_load(text + 1) ^ HK_EACH_BYTE('*')) |
                         ((hk_load(text + 2) ^ HK_EACH_BYTE('0')) & HK_EACH_BYTE(0xF0));
    const __u64 marks = hk_mark_zero(feeds | (header & wanted));
    if (marks) return (int)(at + hk_first_marked(marks) + 1);
  }
  return 0;
}

/* Whether a count and then a length begin at the cursor, as far as the read goes. */
HK_GLOBAL int hk_at_array(__u32 lane) {
  const struct hk_scratch* scratch = hk_scratch_of(lane);
  if (!scratch) return false;
  const struct hk_input* input = &scratch->input;
  const struct hk_header header = hk_peek_header(input);
  if (!header.size || header.size == hk_available(input)) return !header.malformed;
  return hk_cursor(input)[HK_OFFSET(header.size, HK_LOOKAHEAD)] == '$';
}

/* Returns the offset of the first line, or the first array, that begins past the read's start. */
HK_GLOBAL int hk_find_entry(__u32 lane, __u32 arrays) {
  struct hk_scratch* scratch = hk_scratch_of(lane);
  if (!scratch) return HK_NO_ENTRY;
  struct hk_input* input = &scratch->input;
  scratch->searched = 0;
#pragma GCC unroll 1
  for (int scan = 0; scan < HK_MOST_SCANS; scan++) {
    const __u32 reach = hk_min(input->size, HK_ENTRY_REACH);
    if (scratch->searched >= reach || !hk_look_at(input, scratch->searched, lane))
      return HK_NO_ENTRY;
    input->at = hk_scan_window(lane, arrays);
    scratch->searched += input->at ? input->at : HK_SCAN_BYTES;
    if (input->at && scratch->searched < reach && (!arrays || hk_at_array(lane)))
      return (int)scratch->searched;
  }
  return HK_TOO_MANY_DECOYS;
}

HK_INLINE bool hk_looks_like_tls(const struct hk_input* input) {
  const __u8* header = input->window; /* a record's type and version */
  return input->size >= 3 && header[0] >= 20 && header[0] <= 23 && header[1] == 3 && header[2] <= 4;
}

/* A message's header is read by itself: 8 bytes of it by Redis, 14 by Valkey. */
HK_INLINE bool hk_looks_like_cluster_bus(const struct hk_input* input) {
  return (input->size == 8 || input->size == 14) &&
         hk_first_bytes(hk_load(input->window), 5) == hk_pack("RCmb\0\0\0\0");
}

/* Expects a freshly filled window. The node that imports slots sends requests, and no replies. */
HK_INLINE bool hk_looks_like_slot_import(const struct hk_input* input) {
  const __u8* text = input->window;
  return input->end >= 32 && hk_load(text) == hk_pack("*3\r\n$7\r\n") &&
         hk_load(text + 8) == hk_pack("CLUSTER\r") && hk_load(text + 21) == hk_pack("SYNCSLOT");
}

HK_GLOBAL int hk_looks_inline(__u32 lane, __u32 offset) {
  struct hk_scratch* scratch = hk_scratch_of(lane);
  if (!scratch || !hk_look_at(&scratch->input, offset, lane)) return false;
  const __u8* text = scratch->input.window;
  __u32 size = 0;
  while (size < HK_MAX_WORD_BYTES && text[size] > ' ') size++;
  /* A line may also be the name inside an array request. */
  if (text[size] == '\r' && size + 2 < scratch->input.end && text[size + 2] == '$') return false;
  struct hk_word word;
  hk_load_word(&word, text);
  hk_fold_word(&word, size);
  return hk_find_command(&word) != 0;
}

/* "SET budget 5" may be cut before "get 5". The server reads on behind an unfinished line, so the
 * byte before the read tells: it is that line's text, or else the type in the buffer's header. */
HK_INLINE bool hk_begins_with_line(const struct hk_input* input) {
  enum { LAST_BUFFER_TYPE = 4 };
  __u8 before = 0;
  return hk_copy_from_server(&before, 1, input->next_segment - 1) &&
         (before <= LAST_BUFFER_TYPE || before == '\n');
}

/* Counts a sampled read in which no run could start. */
HK_INLINE void hk_fail_to_start(struct hk_scratch* scratch, bool surely_requests) {
  struct hk_stream* stream = &scratch->stream;
  const __u32 size = scratch->input.size;
  if (stream->encrypted) {
    scratch->losses.encrypted_bytes += (__u64)size * scratch->read_weight;
  } else if (surely_requests || stream->failed_starts >= HK_FAILED_STARTS_TOLERATED) {
    hk_count_unparsed(scratch, size, scratch->read_weight);
  } else {
    stream->failed_starts++;
    if (scratch->read_weight == 1 && size < HK_LONG_READ) scratch->losses.unparsed_bytes += size;
  }
}

/* For a read that does not open with an array. Returns the offset of its first request, or counts
 * it and returns HK_NO_ENTRY. */
HK_GLOBAL int hk_search_read(__u32 lane) {
  struct hk_scratch* scratch = hk_scratch_of(lane);
  if (!scratch) return HK_NO_ENTRY;
  const int line = hk_begins_with_line(&scratch->input) ? 0 : hk_find_entry(lane, false);
  const bool is_command = line >= 0 && hk_looks_inline(lane, line);
  const bool speaks_inline = hk_speaks_inline(&scratch->stream);
  if (is_command && (line == 0 || speaks_inline)) return line;
  const int array = line >= 0 ? hk_find_entry(lane, true) : HK_NO_ENTRY;
  if (array >= 0) return array;
  if (is_command) return line;
  hk_fail_to_start(scratch, array == HK_TOO_MANY_DECOYS || (line >= 0 && speaks_inline));
  return HK_NO_ENTRY;
}

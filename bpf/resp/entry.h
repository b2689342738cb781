/* Finding a place to start in a read whose position in the stream is not known, and telling what
 * the read holds when there is none. */
#pragma once

#include "arguments.h"

enum {
  HK_NO_ENTRY = -1,
  /* Under sampling, reads inside large values fail to start a run as a matter of course: their
   * requests are accounted for by the runs that did start. This many in a row mean blindness. */
  HK_FAILED_STARTS_TOLERATED = 250,
};

HK_INLINE bool hk_opens_array(const __u8* text) { return text[0] == '*' && hk_is_digit(text[1]); }

/* Expects a freshly filled window. Returns the offset of an entry past its start, or HK_NO_ENTRY.
 */
HK_GLOBAL int hk_find_entry(__u32 lane) {
  const struct hk_scratch* scratch = hk_scratch_of(lane);
  if (!scratch) return HK_NO_ENTRY;
  const struct hk_input* input = &scratch->input;
  if (input->size < HK_LONG_READ) return HK_NO_ENTRY;
  for (int offset = 1; offset < HK_ENTRY_REACH; offset++)
    if (input->window[offset - 1] == '\n' && hk_opens_array(input->window + offset)) return offset;
  return HK_NO_ENTRY;
}

HK_INLINE bool hk_looks_like_tls(const struct hk_input* input) {
  const __u8* header = input->window; /* a record's type and version */
  return input->size >= 3 && header[0] >= 20 && header[0] <= 23 && header[1] == 3 && header[2] <= 4;
}

HK_INLINE bool hk_looks_like_cluster_bus(const struct hk_input* input) {
  return input->size == 8 && (__u32)hk_load(input->window) == (__u32)hk_pack("RCmb\0\0\0\0");
}

HK_GLOBAL int hk_looks_inline(__u32 lane, __u32 offset) {
  const struct hk_scratch* scratch = hk_scratch_of(lane);
  if (!scratch) return false;
  const __u8* text = scratch->input.window + (offset & (HK_WINDOW_BYTES - 1));
  __u32 size = 0;
  while (size < HK_MAX_WORD_BYTES && text[size] > ' ') size++;
  /* A read may also begin at the name inside an array request. */
  if (text[size] == '\r' && (text[size + 2] == '$' || text[size + 2] == '*')) return false;
  struct hk_word word;
  hk_load_word(&word, text);
  hk_fold_word(&word, size);
  return hk_find_command(&word) != 0;
}

/* A long read of a stream of them begins in the middle of a line, so the next line is tried too. */
HK_GLOBAL int hk_holds_inline_commands(__u32 lane) {
  const struct hk_scratch* scratch = hk_scratch_of(lane);
  if (!scratch) return false;
  if (hk_looks_inline(lane, 0)) return true;
  if (scratch->input.size < HK_LONG_READ) return false;
  for (int offset = 1; offset < HK_ENTRY_REACH; offset++)
    if (scratch->input.window[offset - 1] == '\n') return hk_looks_inline(lane, offset);
  return false;
}

/* Counts `size` bytes of a sampled read in which no run could start. */
HK_INLINE void hk_fail_to_start(struct hk_scratch* scratch, __u32 size, bool surely_requests) {
  struct hk_stream* stream = &scratch->stream;
  const __u64 bytes = (__u64)size * scratch->read_weight;
  if (stream->encrypted)
    scratch->losses.encrypted_bytes += bytes;
  else if (surely_requests || scratch->read_weight == 1 ||
           stream->failed_starts >= HK_FAILED_STARTS_TOLERATED)
    scratch->losses.unparsed_bytes += bytes;
  else
    stream->failed_starts++;
}

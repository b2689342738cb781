/* The request parser. It can stop after any byte and go on in the next call. Each function here
 * handles one phase and returns HK_NEXT_PHASE to fall through, so a step takes a whole argument. */
#pragma once

#include "inline_request.h"

enum { HK_NEXT_PHASE = -1, HK_CRLF = 2 };

HK_INLINE void hk_consume(struct hk_scratch* scratch, __u32 size) {
  scratch->input.at += size;
  scratch->stream.request.bytes += size;
}

HK_INLINE int hk_read_first_byte(struct hk_scratch* scratch) {
  struct hk_request* request = &scratch->stream.request;
  if (!hk_available(&scratch->input)) return hk_starved(&scratch->input);
  hk_begin_request(scratch);
  if (*hk_cursor(&scratch->input) == '*') {
    request->phase = HK_AT_COUNT;
    return HK_NEXT_PHASE;
  }
  hk_begin_line(&scratch->stream);
  return HK_CONTINUE;
}

HK_INLINE int hk_read_count(struct hk_scratch* scratch) {
  struct hk_request* request = &scratch->stream.request;
  const struct hk_header header = hk_peek_header(&scratch->input);
  if (!header.size) return header.malformed ? HK_MALFORMED : hk_starved(&scratch->input);
  hk_consume(scratch, header.size);
  if (header.negative || !header.number) { /* the server ignores these */
    request->phase = HK_BETWEEN_REQUESTS;
    return HK_CONTINUE;
  }
  request->arguments = header.number;
  request->phase = HK_AT_LENGTH;
  return HK_NEXT_PHASE;
}

HK_INLINE int hk_read_length(struct hk_scratch* scratch) {
  struct hk_request* request = &scratch->stream.request;
  if (!hk_available(&scratch->input)) return hk_starved(&scratch->input);
  if (*hk_cursor(&scratch->input) != '$') return HK_MALFORMED;
  const struct hk_header header = hk_peek_header(&scratch->input);
  if (!header.size) return header.malformed ? HK_MALFORMED : hk_starved(&scratch->input);
  if (header.negative) return HK_MALFORMED;
  hk_consume(scratch, header.size);
  request->length = header.number;
  request->left = header.number + HK_CRLF;
  if (hk_at_word(request))
    request->phase = HK_IN_WORD;
  else
    request->phase = hk_at_key(request) ? HK_IN_KEY : HK_IN_SKIPPED;
  return HK_NEXT_PHASE;
}

HK_INLINE int hk_read_word(struct hk_scratch* scratch, __u32 lane) {
  struct hk_request* request = &scratch->stream.request;
  if (request->length <= HK_MAX_WORD_BYTES && hk_available(&scratch->input) < request->length)
    return hk_starved(&scratch->input);
  struct hk_word word;
  hk_load_word(&word, hk_cursor(&scratch->input));
  hk_take_word(request, word, lane);
  request->phase = HK_IN_SKIPPED;
  return HK_NEXT_PHASE;
}

HK_INLINE int hk_read_key(struct hk_scratch* scratch) {
  struct hk_request* request = &scratch->stream.request;
  const __u32 copied = request->length + HK_CRLF - request->left;
  const __u32 wanted = hk_min(request->length, HK_MAX_KEY_BYTES) - copied;
  const __u32 size = hk_min(hk_min(wanted, HK_KEY_PIECE_BYTES), hk_available(&scratch->input));
  if (wanted && !size) return hk_starved(&scratch->input);
  const __u8* piece = hk_cursor(&scratch->input);
  hk_consume(scratch, size);
  request->left -= size;
  if (size < wanted) {
    hk_emit_key(&scratch->output, piece, size, request->length, false);
    return HK_CONTINUE;
  }
  hk_end_key(scratch, piece, size);
  request->phase = HK_IN_SKIPPED;
  return HK_NEXT_PHASE;
}

HK_INLINE int hk_skip_argument(struct hk_scratch* scratch) {
  struct hk_request* request = &scratch->stream.request;
  const __u32 skipped = hk_skip(&scratch->input, request->left);
  request->bytes += skipped;
  request->left -= skipped;
  if (request->left) return hk_starved(&scratch->input);
  request->phase = HK_AT_LENGTH;
  if (++request->index == request->arguments) hk_end_request(scratch);
  return hk_unread(&scratch->input) ? HK_CONTINUE : HK_END_OF_INPUT;
}

#define HK_PHASE(name, call)                \
  if (request->phase == (name)) {           \
    const int step = (call);                \
    if (step != HK_NEXT_PHASE) return step; \
  }

HK_INLINE int hk_request_step(struct hk_scratch* scratch, __u32 lane) {
  const struct hk_request* request = &scratch->stream.request;
  hk_make_room(&scratch->output, lane);
  if (request->phase != HK_IN_SKIPPED && !hk_top_up(&scratch->input, lane)) return HK_MALFORMED;
  if (request->phase == HK_IN_LINE) return hk_inline_step(lane);
  HK_PHASE(HK_BETWEEN_REQUESTS, hk_read_first_byte(scratch))
  HK_PHASE(HK_AT_COUNT, hk_read_count(scratch))
  HK_PHASE(HK_AT_LENGTH, hk_read_length(scratch))
  HK_PHASE(HK_IN_WORD, hk_read_word(scratch, lane))
  HK_PHASE(HK_IN_KEY, hk_read_key(scratch))
  return hk_skip_argument(scratch);
}

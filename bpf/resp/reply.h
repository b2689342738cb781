/* The reply parser, for RESP2 and RESP3. Only each reply's kind and size leave it. */
#pragma once

#include "arguments.h"

enum { HK_TEXT_STRIDE = 16 };

/* The offset of the first line feed in the next HK_TEXT_STRIDE bytes, or HK_TEXT_STRIDE. */
HK_INLINE __u32 hk_find_line_feed(const __u8* text) {
  __u32 offset = 0;
#pragma GCC unroll 16
  while (offset < HK_TEXT_STRIDE && text[offset] != '\n') offset++;
  return offset;
}

#define HK_BEGINS(literal) \
  (hk_first_bytes(word, sizeof(literal) - 1) == hk_pack(literal "\0\0\0\0\0\0\0\0"))

HK_INLINE __u8 hk_kind_of_line(__u64 word) {
  if ((__u8)word == '-')
    return HK_BEGINS("-MOVED ") || HK_BEGINS("-ASK ") || word == hk_pack("-REDIREC")
               ? HK_REPLY_REDIRECT
               : HK_REPLY_ERROR;
  if ((__u8)word == '_') return HK_REPLY_NULL;
  if (HK_BEGINS(":0\r")) return HK_REPLY_ZERO;
  if (HK_BEGINS(":-2\r")) return HK_REPLY_MINUS_TWO;
  if (HK_BEGINS("+none\r")) return HK_REPLY_NONE;
  return word == hk_pack("+QUEUED\r") ? HK_REPLY_QUEUED : HK_REPLY_VALUE;
}

/* Counts a value that has just begun at its place in the reply. Before Redis 7.2 a push can turn
 * up inside an array, where it is not one of the elements. */
HK_INLINE void hk_begin_value(struct hk_reply* reply, __u8 kind, __u64 children, bool unsolicited) {
  if (!reply->in_aggregate) {
    reply->kind = kind;
    reply->unsolicited = unsolicited;
    reply->elements_left = children;
  } else if (!reply->nested_left) {
    reply->element_kind = kind;
    reply->element_unsolicited = unsolicited;
    reply->bytes_before_element = reply->bytes;
    reply->elements_left -= !unsolicited;
    reply->nested_left = children;
  } else {
    reply->nested_left += children - !unsolicited;
  }
}

HK_INLINE int hk_end_value(struct hk_scratch* scratch) {
  struct hk_stream* stream = &scratch->stream;
  struct hk_reply* reply = &stream->reply;
  reply->phase = HK_AT_TYPE;
  if (reply->nested_left) return HK_CONTINUE;
  if (reply->in_aggregate) {
    if (reply->element_unsolicited)
      reply->bytes = reply->bytes_before_element;
    else if (stream->wants_elements && !reply->unsolicited)
      hk_emit_reply(&scratch->output, HK_RECORD_ELEMENT, reply->element_kind,
                    reply->bytes - reply->bytes_before_element);
  }
  reply->in_aggregate = reply->elements_left != 0;
  if (reply->in_aggregate) return HK_CONTINUE;

  if (!reply->unsolicited) {
    if (!stream->replies_due) return HK_MALFORMED;
    stream->replies_due--;
    stream->in_transaction = reply->kind == HK_REPLY_QUEUED;
    hk_emit_reply(&scratch->output, HK_RECORD_REPLY, reply->kind, reply->bytes);
  }
  reply->bytes = 0;
  return hk_unread(&scratch->input) ? HK_CONTINUE : HK_END_OF_INPUT;
}

HK_INLINE int hk_skip_body(struct hk_scratch* scratch) {
  struct hk_reply* reply = &scratch->stream.reply;
  const __u32 skipped = hk_skip(&scratch->input, reply->left);
  reply->bytes += skipped;
  reply->left -= skipped;
  return reply->left ? hk_starved(&scratch->input) : hk_end_value(scratch);
}

/* A status, an error or a number: text up to a line feed. */
HK_GLOBAL int hk_line_step(__u32 lane) {
  struct hk_scratch* scratch = hk_scratch_of(lane);
  if (!scratch) return HK_MALFORMED;
  struct hk_input* input = &scratch->input;
  struct hk_reply* reply = &scratch->stream.reply;
  const __u32 reach = hk_min(hk_available(input), HK_TEXT_STRIDE);
  const __u32 line_feed = hk_find_line_feed(hk_cursor(input));
  const bool ends = line_feed < reach;
  if (!ends && reach < HK_TEXT_STRIDE) return hk_starved(input);
  if (reply->phase == HK_AT_TYPE)
    hk_begin_value(reply, hk_kind_of_line(hk_load(hk_cursor(input))), 0, false);
  reply->phase = HK_IN_TEXT;
  const __u32 size = ends ? line_feed + 1 : reach;
  input->at += size;
  reply->bytes += size;
  return ends ? hk_end_value(scratch) : HK_CONTINUE;
}

HK_INLINE bool hk_is_string(__u8 type) { return type == '$' || type == '=' || type == '!'; }
HK_INLINE bool hk_is_aggregate(__u8 type) {
  return type == '*' || type == '%' || type == '~' || type == '>' || type == '|';
}
HK_INLINE bool hk_is_line(__u8 type) {
  return type == '+' || type == ':' || type == '-' || type == '_' || type == ',' || type == '#' ||
         type == '(';
}

HK_INLINE void hk_begin_sized_value(struct hk_reply* reply, __u8 type, struct hk_header header) {
  __u8 kind = type == '!' ? HK_REPLY_ERROR : HK_REPLY_VALUE;
  __u64 children = 0;
  reply->left = 0;
  if (header.negative)
    kind = HK_REPLY_NULL;
  else if (hk_is_string(type))
    reply->left = header.number + 2;
  else if (header.number)
    children = (__u64)header.number * (type == '%' || type == '|' ? 2 : 1);
  else
    kind = HK_REPLY_EMPTY;
  hk_begin_value(reply, kind, children, type == '>' || type == '|');
  reply->bytes += header.size;
  reply->phase = HK_IN_BODY;
}

HK_INLINE int hk_reply_step(struct hk_scratch* scratch, __u32 lane) {
  struct hk_input* input = &scratch->input;
  struct hk_reply* reply = &scratch->stream.reply;
  hk_make_room(&scratch->output, lane);
  if (!(reply->phase == HK_IN_BODY ? hk_open_segment(input) : hk_top_up(input, lane)))
    return HK_MALFORMED;
  if (reply->phase == HK_IN_TEXT) return hk_line_step(lane);
  if (reply->phase == HK_AT_TYPE) {
    if (!hk_available(input)) return hk_starved(input);
    const __u8 type = *hk_cursor(input);
    if (!hk_is_string(type) && !hk_is_aggregate(type))
      return hk_is_line(type) ? hk_line_step(lane) : HK_MALFORMED;
    const struct hk_header header = hk_peek_header(input);
    if (!header.size) return header.malformed ? HK_MALFORMED : hk_starved(input);
    input->at += header.size;
    hk_begin_sized_value(reply, type, header);
  }
  return hk_skip_body(scratch);
}

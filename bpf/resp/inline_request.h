/* Inline commands: a line of words, quoted and escaped as the server reads them. They are rare, so
 * they go a byte at a time. */
#pragma once

#include "arguments.h"

/* Any text passes for an inline command, that of a value too. So after a gap every line has to
 * begin with a known command. And until the server has answered this many lines of the connection,
 * they are on trial: they count as unparsed, and none of their words leaves the kernel. */
enum { HK_LINES_OF_PROOF = 4 };

HK_INLINE bool hk_speaks_inline(const struct hk_stream* stream) {
  return stream->answered_lines >= HK_LINES_OF_PROOF;
}

HK_INLINE void hk_begin_line(struct hk_stream* stream) {
  struct hk_request* request = &stream->request;
  request->phase = HK_IN_LINE;
  request->quoting = HK_BETWEEN_WORDS;
  request->arguments = HK_UNKNOWN_COUNT;
  request->on_trial = false;
  if (stream->position == HK_POSITION_KNOWN) return;
  stream->needs_exact_replies = true;
  request->on_trial = !hk_speaks_inline(stream);
  if (request->on_trial) request->kept_weight = 0;
}

HK_INLINE bool hk_ends_word(__u8 byte) { return byte == ' ' || byte == '\t' || byte == '\r'; }
HK_INLINE bool hk_is_space(__u8 byte) { return byte == ' ' || (byte >= '\t' && byte <= '\r'); }

HK_INLINE int hk_hex_value(__u8 byte) {
  if (hk_is_digit(byte)) return byte - '0';
  byte |= 0x20;
  return byte >= 'a' && byte <= 'f' ? byte - 'a' + 10 : -1;
}

HK_INLINE __u8 hk_unescape(__u8 letter) {
  if (letter == 'n') return '\n';
  if (letter == 'r') return '\r';
  if (letter == 't') return '\t';
  if (letter == 'b') return '\b';
  return letter == 'a' ? '\a' : letter;
}

/* A word collects in inline_word; request->left says how much of that is in use. */
enum { HK_INLINE_PIECE = HK_MAX_WORD_BYTES };

HK_GLOBAL int hk_add_inline_byte(__u32 lane, __u32 byte) {
  struct hk_scratch* scratch = hk_scratch_of(lane);
  if (!scratch) return 0;
  struct hk_request* request = &scratch->stream.request;
  __u8* piece = (__u8*)request->inline_word.part;
  const bool is_key = !hk_at_word(request) && hk_at_key(request);
  if (request->length++ >= HK_MAX_KEY_BYTES || !(is_key || hk_at_word(request))) return 0;
  if (request->left == HK_INLINE_PIECE && is_key) {
    hk_emit_key(&scratch->output, piece, HK_INLINE_PIECE, 0, false);
    request->left = 0;
  }
  if (request->left >= HK_INLINE_PIECE) return 0;
  piece[HK_OFFSET(request->left, 32)] = byte;
  request->left++;
  return 0;
}

HK_GLOBAL int hk_end_inline_word(__u32 lane) {
  struct hk_scratch* scratch = hk_scratch_of(lane);
  if (!scratch) return 0;
  struct hk_request* request = &scratch->stream.request;
  if (hk_at_word(request))
    hk_take_word(request, request->inline_word, lane);
  else if (hk_at_key(request))
    hk_end_key(scratch, (const __u8*)request->inline_word.part,
               hk_min(request->left, HK_INLINE_PIECE));
  if (request->on_trial) request->flags = 0;
  request->index++;
  request->quoting = HK_BETWEEN_WORDS;
  return 0;
}

/* Rules that count from the end had to take every candidate, as the end was not known. */
HK_INLINE void hk_disown_surplus_keys(struct hk_request* request) {
  if (request->syntax.grammar == HK_GRAMMAR_STREAMS) request->keys /= 2;
  if (request->syntax.last_key == HK_LAST_BUT_ONE && request->keys) request->keys--;
  if (request->syntax.grammar == HK_GRAMMAR_COUNT && request->last_key >= request->index)
    request->keys = hk_min(request->keys, request->syntax.first_key);
}

HK_INLINE bool hk_is_stray_text(const struct hk_stream* stream) {
  return stream->request.index && !stream->request.command && stream->position != HK_POSITION_KNOWN;
}

HK_GLOBAL int hk_end_line(__u32 lane) {
  struct hk_scratch* scratch = hk_scratch_of(lane);
  if (!scratch) return HK_MALFORMED;
  struct hk_stream* stream = &scratch->stream;
  struct hk_request* request = &stream->request;
  if (request->quoting > HK_UNQUOTED) return HK_MALFORMED;
  if (request->quoting == HK_UNQUOTED) hk_end_inline_word(lane);
  if (hk_is_stray_text(stream)) return HK_MALFORMED;
  request->phase = HK_BETWEEN_REQUESTS;
  /* A blank line is also what the end of a value looks like. */
  if (!request->index) return request->on_trial ? HK_MALFORMED : HK_CONTINUE;
  hk_disown_surplus_keys(request);
  if (request->on_trial) {
    request->command = 0;
    hk_count_unparsed(scratch, request->bytes, request->weight);
  } else {
    stream->answered_lines = HK_LINES_OF_PROOF;
  }
  const __u32 due = stream->replies_due;
  hk_end_request(scratch);
  if (request->on_trial && stream->lines_on_trial < HK_LINES_OF_PROOF)
    stream->lines_on_trial += stream->replies_due - due;
  return HK_CONTINUE;
}

/* Decodes what a backslash in quotes begins. Returns its size, or 0 if more bytes are needed. */
HK_INLINE __u32 hk_decode_escape(const struct hk_input* input, __u8 quoting, __u8* byte) {
  const __u8* text = hk_cursor(input);
  const __u32 available = hk_available(input);
  if (available < 2) return 0;
  if (text[1] == '\n' || (quoting == HK_SINGLE_QUOTED && text[1] != '\'')) return 1;
  if (text[1] == 'x' && available < 4) return 0;
  const int high = hk_hex_value(text[2]);
  const int low = hk_hex_value(text[3]);
  const bool is_hex = text[1] == 'x' && high >= 0 && low >= 0;
  *byte = is_hex ? high * 16 + low : hk_unescape(text[1]);
  return is_hex ? 4 : 2;
}

HK_GLOBAL int hk_inline_step(__u32 lane) {
  struct hk_scratch* scratch = hk_scratch_of(lane);
  if (!scratch) return HK_MALFORMED;
  struct hk_input* input = &scratch->input;
  struct hk_request* request = &scratch->stream.request;
  if (!hk_available(input)) return hk_starved(input);

  const __u8 raw = *hk_cursor(input);
  __u8 byte = raw;
  const bool quoted = request->quoting > HK_UNQUOTED;
  const __u32 size = quoted && raw == '\\' ? hk_decode_escape(input, request->quoting, &byte) : 1;
  if (!size) return hk_starved(input);
  input->at += size;
  request->bytes += size;

  if (raw == '\n') return hk_end_line(lane);
  if (request->quoting == HK_BETWEEN_WORDS) {
    if (hk_is_space(raw)) return HK_CONTINUE;
    if (hk_is_stray_text(&scratch->stream)) return HK_MALFORMED;
    request->quoting = HK_UNQUOTED;
    request->length = request->left = 0;
  }
  if (quoted ? raw == (request->quoting == HK_DOUBLE_QUOTED ? '"' : '\'') : hk_ends_word(raw))
    hk_end_inline_word(lane);
  else if (!quoted && (raw == '"' || raw == '\''))
    request->quoting = raw == '"' ? HK_DOUBLE_QUOTED : HK_SINGLE_QUOTED;
  else
    hk_add_inline_byte(lane, byte);
  return HK_CONTINUE;
}

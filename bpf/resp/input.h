/* Moving through the bytes of one read, write or writev. */
#pragma once

#include "platform.h"

enum { HK_MAX_DIGITS = 10 };
#define HK_MAX_NUMBER 0xF0000000U /* far above any length or count that a server accepts */

HK_INLINE __u32 hk_min(__u32 a, __u32 b) { return a < b ? a : b; }
HK_INLINE __u32 hk_saturate(__u64 value) { return value > 0xFFFFFFFFU ? 0xFFFFFFFFU : value; }
/* The kernel's generator would double the cost of an unsampled read. The upper half is random. */
HK_INLINE __u64 hk_next_random(__u64 state) {
  return state * 6364136223846793005ULL + 1442695040888963407ULL;
}
HK_INLINE bool hk_one_in(__u32 count, __u64 random) { return (random >> 32) * count >> 32 == 0; }
HK_INLINE bool hk_is_digit(__u8 byte) { return (__u8)(byte - '0') <= 9; }

HK_INLINE __u32 hk_available(const struct hk_input* input) { return input->end - input->at; }
HK_INLINE __u32 hk_unread(const struct hk_input* input) {
  return input->left + hk_available(input);
}
HK_INLINE const __u8* hk_cursor(const struct hk_input* input) {
  return input->window + HK_OFFSET(input->at, HK_WINDOW_BYTES);
}

/* What a step returns when it needs bytes that the window does not hold. */
HK_INLINE int hk_starved(const struct hk_input* input) {
  return input->left ? HK_CONTINUE : HK_END_OF_INPUT;
}

HK_INLINE void hk_open_input(struct hk_input* input, __u64 address, __u32 size, bool vectored) {
  input->address = address;
  input->next_segment = address;
  input->segment_left = vectored ? 0 : size;
  input->left = input->size = size;
  input->at = input->end = 0;
}

/* Goes to any offset of a read, with an empty window. */
HK_INLINE void hk_seek(struct hk_input* input, __u32 offset) {
  input->address = input->next_segment + offset;
  input->segment_left = input->left = input->size - offset;
  input->at = input->end = 0;
}

HK_INLINE void hk_load_word(struct hk_word* word, const __u8* bytes) {
  word->part[0] = hk_load(bytes);
  word->part[1] = hk_load(bytes + 8);
  word->part[2] = hk_load(bytes + 16);
}

HK_INLINE void hk_take_carry(struct hk_input* input, struct hk_carry* carry) {
  if (!carry->size) return;
  *(struct hk_word*)input->window = carry->bytes;
  input->end = carry->size;
  carry->size = 0;
}

HK_INLINE void hk_leave_carry(const struct hk_input* input, struct hk_carry* carry) {
  carry->size = hk_available(input);
  if (carry->size) hk_load_word(&carry->bytes, hk_cursor(input));
}

HK_INLINE bool hk_open_segment(struct hk_input* input) {
  if (input->segment_left || !input->left) return true;
  __u64 iovec[2] = {0, 0};
  if (!hk_copy_from_server(iovec, sizeof(iovec), input->next_segment)) return false;
  input->next_segment += sizeof(iovec);
  input->address = iovec[0];
  input->segment_left = hk_min(hk_saturate(iovec[1]), input->left);
  return true;
}

HK_INLINE void hk_pass(struct hk_input* input, __u32 size) {
  input->address += size;
  input->segment_left -= size;
  input->left -= size;
}

/* Moves what is left of the window to its front, and copies more behind it. */
HK_INLINE bool hk_fill_window(struct hk_input* input) {
  if (!hk_open_segment(input)) return false;
  const __u32 kept = hk_available(input);
  if (kept) {
    const __u8* from = hk_cursor(input);
    for (__u64 i = 0; i < HK_LOOKAHEAD / 8; i++) ((__u64*)input->window)[i] = hk_load(from + 8 * i);
  }
  input->at = 0;
  input->end = kept;
  __u8* to = input->window + HK_OFFSET(input->end, HK_LOOKAHEAD);
  input->end = hk_min(input->segment_left, HK_WINDOW_BYTES - HK_LOOKAHEAD);
  const __u32 size = HK_OFFSET(input->end, HK_WINDOW_BYTES);
  input->end = kept;
  if (!hk_copy_from_server(to, size, input->address)) return false;
  hk_pass(input, size);
  input->end += size;
  input->window[HK_OFFSET(input->end, HK_WINDOW_BYTES)] = 0; /* stops a run of digits */
  return true;
}

HK_GLOBAL int hk_refill(__u32 lane) {
  struct hk_scratch* scratch = hk_scratch_of(lane);
  return scratch && hk_fill_window(&scratch->input);
}

HK_INLINE bool hk_top_up(struct hk_input* input, __u32 lane) {
  return hk_available(input) >= HK_LOOKAHEAD || !input->left || hk_refill(lane);
}

/* Jumps over up to `wanted` bytes, within one segment, and returns how many. */
HK_INLINE __u32 hk_skip(struct hk_input* input, __u32 wanted) {
  const __u32 in_window = hk_available(input);
  if (wanted <= in_window) {
    input->at += wanted;
    return wanted;
  }
  input->at = input->end;
  const __u32 beyond = hk_min(wanted - in_window, input->segment_left);
  hk_pass(input, beyond);
  return in_window + beyond;
}

struct hk_header {
  __u32 size; /* 0 if it is not whole yet, or malformed */
  __u32 number;
  bool negative;
  bool malformed;
};

/* Reads a type byte, a decimal number and CRLF at the cursor, without moving. */
HK_INLINE struct hk_header hk_peek_header(const struct hk_input* input) {
  const __u8* digits = hk_cursor(input) + 1;
  struct hk_header header = {.negative = digits[0] == '-'};
  if (header.negative) digits++;
  __u64 number = 0;
  __u32 count = 0;
#pragma GCC unroll 10
  for (; count < HK_MAX_DIGITS && hk_is_digit(digits[count]); count++)
    number = number * 10 + (digits[count] - '0');
  const __u32 size = 1 + header.negative + count + 2;
  if (size > hk_available(input)) return header;
  header.malformed = !count || digits[count] != '\r' || number > HK_MAX_NUMBER;
  header.size = header.malformed ? 0 : size;
  header.number = number;
  return header;
}

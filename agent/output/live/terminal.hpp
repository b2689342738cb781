#pragma once

#include <cstdint>
#include <cstdio>
#include <memory>
#include <optional>
#include <thread>

#include "output/live/text.hpp"

struct screen;

namespace hotkeyd::live {

enum class Key : std::uint8_t {
  character,
  up,
  down,
  left,
  right,
  page_up,
  page_down,
  home,
  end,
  tab,
  back_tab,
  enter,
  escape,
  backspace,
  hangup
};

struct Press {
  Key key = Key::character;
  char byte = 0;  // of a character; a wide one comes as several presses
};

Size size_of_terminal(int descriptor);
// False for a background job, which must leave the terminal to whoever has it.
bool in_foreground(int descriptor);

// The full screen, through ncurses. It is restored on destruction, and when a signal kills the
// process. Only one may exist, and only one thread may use it at a time.
class Terminal {
 public:
  // Null if TERM names no terminal that can place its cursor.
  static std::unique_ptr<Terminal> open();
  Terminal(std::FILE* output, screen* curses);
  Terminal(const Terminal&) = delete;
  Terminal& operator=(const Terminal&) = delete;
  ~Terminal();

  // Waits a moment for a key. A change of size is dealt with here.
  std::optional<Press> read();
  [[nodiscard]] Size size() const { return size_; }
  void draw(const Lines& lines) const;
  // Gives the screen back, until the next read. Like draw, this waits for as long as the terminal
  // does not read.
  static void leave();
  // For another thread to call: frees `writer` from such a wait, and discards all later output.
  void abandon(std::thread& writer);

 private:
  std::FILE* output_;
  screen* curses_;
  Size size_;
  bool colored_ = false;
};

}  // namespace hotkeyd::live

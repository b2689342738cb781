#include "output/live/terminal.hpp"

#include <curses.h>
#include <fcntl.h>
#include <poll.h>
#include <sys/ioctl.h>
#include <termios.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <csignal>
#include <cstdlib>

#include "base/descriptor.hpp"

namespace hotkeyd::live {
namespace {

constexpr int kWaitMilliseconds = 100;
constexpr int kEscapeMilliseconds = 50;
constexpr int kEscape = 27;
constexpr int kDelete = 127;
constexpr int kControlL = 12;
constexpr std::array kFatalSignals{SIGSEGV, SIGBUS,  SIGABRT, SIGFPE,  SIGILL,  SIGTRAP,
                                   SIGSYS,  SIGQUIT, SIGXCPU, SIGALRM, SIGUSR1, SIGUSR2};

struct Look {
  short color;
  attr_t colored;
  attr_t colorless;
};

// In the order of Style.
constexpr std::array<Look, 8> kLooks{{{-1, A_NORMAL, A_NORMAL},
                                      {-1, A_BOLD, A_BOLD},
                                      {COLOR_CYAN, A_NORMAL, A_NORMAL},
                                      {COLOR_GREEN, A_NORMAL, A_NORMAL},
                                      {COLOR_YELLOW, A_NORMAL, A_BOLD},
                                      {COLOR_RED, A_BOLD, A_BOLD},
                                      {COLOR_CYAN, A_REVERSE, A_REVERSE},
                                      {-1, A_REVERSE, A_REVERSE}}};

constexpr std::array<std::pair<int, Key>, 16> kKeys{{
    {KEY_UP, Key::up},
    {KEY_DOWN, Key::down},
    {KEY_LEFT, Key::left},
    {KEY_RIGHT, Key::right},
    {KEY_PPAGE, Key::page_up},
    {KEY_NPAGE, Key::page_down},
    {KEY_HOME, Key::home},
    {KEY_END, Key::end},
    {'\t', Key::tab},
    {KEY_BTAB, Key::back_tab},
    {'\n', Key::enter},
    {KEY_ENTER, Key::enter},
    {kEscape, Key::escape},
    {KEY_BACKSPACE, Key::backspace},
    {kDelete, Key::backspace},
    {'\b', Key::backspace},
}};

// For signal handlers, which may not call ncurses.
termios original_modes;
std::string farewell;

void restore_modes() {
  if (in_foreground(STDIN_FILENO)) tcsetattr(STDIN_FILENO, TCSANOW, &original_modes);
}

void restore_and_die(int number) {
  restore_modes();
  pollfd output{STDOUT_FILENO, POLLOUT, 0};
  if (poll(&output, 1, kWaitMilliseconds) > 0) {
    [[maybe_unused]] const auto written = write(STDOUT_FILENO, farewell.data(), farewell.size());
  }
  std::signal(number, SIG_DFL);
  std::raise(number);
}

}  // namespace

Size size_of_terminal(int descriptor) {
  winsize size{};
  ioctl(descriptor, TIOCGWINSZ, &size);
  // A serial line has no size.
  return size.ws_col > 0 && size.ws_row > 0 ? Size{size.ws_col, size.ws_row} : Size{80, 24};
}

bool in_foreground(int descriptor) {
  const pid_t group = tcgetpgrp(descriptor);
  return group < 0 || group == getpgrp();
}

std::unique_ptr<Terminal> Terminal::open() {
  choose_locale();
  tcgetattr(STDIN_FILENO, &original_modes);
  // ncurses leaves alone the signals that have a handler. Its own would run on any thread.
  std::signal(SIGWINCH, [](int) {});
  std::FILE* output = fdopen(fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0), "w");
  SCREEN* curses = output ? newterm(nullptr, output, stdin) : nullptr;
  auto terminal = std::make_unique<Terminal>(output, curses);
  if (curses && tigetstr("cup")) return terminal;
  if (curses) leave();
  return nullptr;
}

Terminal::Terminal(std::FILE* output, screen* curses) : output_(output), curses_(curses) {
  if (!curses_) return;
  for (const char* name : {"sgr0", "cnorm", "rmkx", "rmcup"}) {
    if (const char* sequence = tigetstr(name)) farewell += sequence;
  }
  for (const int number : kFatalSignals) std::signal(number, restore_and_die);

  // A stray Ctrl-S would leave old figures on the screen, looking current.
  termios modes{};
  tcgetattr(STDIN_FILENO, &modes);
  modes.c_iflag &= ~IXON;
  tcsetattr(STDIN_FILENO, TCSANOW, &modes);
  def_prog_mode();
  cbreak();
  noecho();
  keypad(stdscr, true);
  wtimeout(stdscr, kWaitMilliseconds);
  set_escdelay(kEscapeMilliseconds);
  curs_set(0);

  const char* no_color = std::getenv("NO_COLOR");
  colored_ =
      !(no_color && *no_color) && has_colors() && start_color() == OK && use_default_colors() == OK;
  for (std::size_t style = 0; colored_ && style < kLooks.size(); ++style)
    init_pair(static_cast<short>(style + 1), kLooks.at(style).color, -1);
}

Terminal::~Terminal() {
  if (curses_) delscreen(curses_);
  if (output_) std::fclose(output_);
  restore_modes();
  for (const int number : kFatalSignals) std::signal(number, SIG_DFL);
}

std::optional<Press> Terminal::read() {
  if (isendwin()) refresh();
  const int code = wgetch(stdscr);
  if (const Size size = size_of_terminal(STDOUT_FILENO); size != size_) {
    size_ = size;
    resize_term(size.height, size.width);
    clearok(curscr, true);
  }
  if (code == kControlL) clearok(curscr, true);
  pollfd input{STDIN_FILENO, 0, 0};
  if (code == ERR && poll(&input, 1, 0) > 0) return Press{Key::hangup};
  const auto* known = std::ranges::find(kKeys, code, &std::pair<int, Key>::first);
  if (known != kKeys.end()) return Press{known->second};
  if (code >= ' ' && code < KEY_MIN - 1) return Press{Key::character, static_cast<char>(code)};
  return std::nullopt;
}

void Terminal::draw(const Lines& lines) const {
  werase(stdscr);
  for (int row = 0; row < std::min<int>(size_.height, lines.size()); ++row) {
    wmove(stdscr, row, 0);
    int room = size_.width;
    for (const Span& span : lines[row]) {
      const auto style = static_cast<int>(span.style);
      const Look& look = kLooks.at(style);
      wattrset(stdscr, colored_ ? look.colored | COLOR_PAIR(style + 1) : look.colorless);
      for (const wchar_t character : showable(span.text)) {
        room -= wcwidth(character);
        if (room >= 0) waddnwstr(stdscr, &character, 1);
      }
    }
  }
  wrefresh(stdscr);
}

void Terminal::leave() {
  if (!isendwin()) endwin();
}

void Terminal::abandon(std::thread& writer) {
  const Descriptor nowhere(::open("/dev/null", O_WRONLY | O_CLOEXEC));
  dup2(nowhere.get(), fileno(output_));
  // The interrupted write starts again, on the descriptor's new file.
  pthread_kill(writer.native_handle(), SIGWINCH);
}

}  // namespace hotkeyd::live

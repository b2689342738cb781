#include <algorithm>

#include "output/live/view.hpp"

namespace hotkeyd::live {
namespace {

constexpr std::chrono::seconds kWarningTime(15);
constexpr int kFarthest = 1'000'000;
constexpr std::size_t kLongestFilter = 256;
// Another server must be this much worse to take the screen, or two alike would take turns.
constexpr double kClearlyWorse = 1.25;

}  // namespace

bool View::take(const std::shared_ptr<const Snapshot>& snapshot) {
  if (snapshot == snapshot_ || (paused_ && snapshot_)) return false;
  snapshot_ = snapshot;
  follow_trouble();
  return true;
}

void View::follow_trouble() {
  const ServerView* current = server();
  if (!snapshot_ || snapshot_->servers.empty() || (current && server_chosen_)) return;
  const ServerView& worst = *std::ranges::max_element(snapshot_->servers, {}, trouble_of);
  if (current) {
    const auto [kind, degree] = trouble_of(*current);
    if (trouble_of(worst) <= std::pair(kind, degree * kClearlyWorse)) return;
  }
  server_ = worst.server;
  server_chosen_ = false;
}

void View::warn(std::string message) {
  warning_ = std::move(message);
  warning_expiry_ = std::chrono::steady_clock::now() + kWarningTime;
}

bool View::take(Press press) {
  if (press.key == Key::hangup) return false;
  if (typing_) {
    edit_filter(press);
    return true;
  }
  switch (press.key) {
    case Key::character:
      take_character(press.byte);
      break;
    case Key::up:
      step_row(-1);
      break;
    case Key::down:
      step_row(1);
      break;
    case Key::page_up:
      step_row(-page_rows_);
      break;
    case Key::page_down:
      step_row(page_rows_);
      break;
    case Key::home:
      step_row(-kFarthest);
      break;
    case Key::end:
      step_row(kFarthest);
      break;
    case Key::tab:
    case Key::right:
      show_tab(static_cast<int>(tab_) + 1);
      break;
    case Key::back_tab:
    case Key::left:
      show_tab(static_cast<int>(tab_) - 1);
      break;
    case Key::enter:
      step_row(0);
      mode_ = mode_ == Mode::ranking ? Mode::detail : Mode::ranking;
      break;
    default:
      go_back();
  }
  return press.byte != 'q';
}

void View::take_character(char character) {
  switch (character) {
    case 'j':
      step_row(1);
      break;
    case 'k':
      step_row(-1);
      break;
    case 'n':
      step_server(1);
      break;
    case 'N':
      step_server(-1);
      break;
    case 's':
      ++order_.column;
      break;
    case 'r':
      order_.reversed = !order_.reversed;
      break;
    case 'p':
    case ' ':
      paused_ = !paused_;
      break;
    case '/':
      typing_ = true;
      mode_ = Mode::ranking;
      break;
    case 'h':
    case '?':
      mode_ = mode_ == Mode::help ? Mode::ranking : Mode::help;
      break;
    default:
      if (character >= '1' && character < '1' + std::ssize(kTabNames)) show_tab(character - '1');
  }
}

void View::edit_filter(Press press) {
  if (press.key == Key::character) {
    if (filter_.size() < kLongestFilter) filter_ += press.byte;
  } else if (press.key == Key::backspace) {
    // A whole character: its continuation bytes, then its first.
    while (!filter_.empty() && (filter_.back() & 0xc0) == 0x80) filter_.pop_back();
    if (!filter_.empty()) filter_.pop_back();
  } else {
    if (press.key == Key::escape) filter_.clear();
    typing_ = false;
  }
}

void View::go_back() {
  if (mode_ != Mode::ranking) {
    mode_ = Mode::ranking;
  } else if (!filter_.empty()) {
    filter_.clear();
  } else {
    show_tab(0);
    server_chosen_ = paused_ = false;
    follow_trouble();
  }
}

void View::show_tab(int index) {
  tab_ = static_cast<Tab>((index + kTabNames.size()) % kTabNames.size());
  mode_ = Mode::ranking;
  order_ = {};
  selected_.reset();
}

void View::step_server(int step) {
  const ServerView* current = server();
  if (!current) return;
  const std::vector<ServerView>& servers = snapshot_->servers;
  server_ = servers[(current - servers.data() + step + servers.size()) % servers.size()].server;
  server_chosen_ = true;
  selected_.reset();
}

void View::step_row(int step) {
  const Table shown = table();
  if (shown.rows.empty()) return;
  selected_ =
      shown.rows[std::clamp<int>(selected_index(shown) + step, 0, shown.rows.size() - 1)].name;
  server_chosen_ = true;
}

}  // namespace hotkeyd::live

#pragma once

#include <chrono>
#include <memory>
#include <optional>
#include <string>

#include "output/live/table.hpp"
#include "output/live/terminal.hpp"

namespace hotkeyd::live {

// What the user has chosen to see, and the screen that follows from it.
class View {
 public:
  // Returns whether the screen may have changed.
  bool take(const std::shared_ptr<const Snapshot>& snapshot);
  // Returns false to quit.
  bool take(Press press);
  void warn(std::string message);

  Lines compose(Size size);

 private:
  enum class Mode : std::uint8_t { ranking, detail, help };

  // In view_input.cpp.
  void follow_trouble();
  void edit_filter(Press press);
  void take_character(char character);
  void go_back();
  void show_tab(int index);
  void step_server(int step);
  void step_row(int step);

  // In view.cpp.
  [[nodiscard]] const ServerView* server() const;
  [[nodiscard]] Table table() const;
  [[nodiscard]] int selected_index(const Table& table) const;
  [[nodiscard]] Line title_line(int width) const;
  [[nodiscard]] Line tab_line(int width) const;
  [[nodiscard]] Lines footer(Size size) const;
  Lines body(Size size);

  std::shared_ptr<const Snapshot> snapshot_;
  std::string server_;
  bool server_chosen_ = false;
  Tab tab_ = Tab::keys;
  Mode mode_ = Mode::ranking;
  Order order_;
  std::optional<std::string> selected_;  // a row's name; without one, the top row
  int first_row_ = 0;
  int page_rows_ = 1;
  std::string filter_;
  bool typing_ = false;
  bool paused_ = false;
  std::string warning_;
  std::chrono::steady_clock::time_point warning_expiry_;
};

}  // namespace hotkeyd::live

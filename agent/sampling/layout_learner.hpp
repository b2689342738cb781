#pragma once

#include <cstdint>
#include <vector>

#include "hotkeyd/cpu.h"

namespace hotkeyd {

// Settles on one server's layout, from those that the tick hook finds to fit.
//
// A search takes the server a few hundred microseconds, so the hook makes only as many as it is
// allowed. A layout is taken once searches agree on it and nothing else fits as well. It is given
// up if commands then keep failing to be read.
class LayoutLearner {
 public:
  void take_fit(const hk_layout& fit) { fits_.push_back(fit); }
  // Every sample, after the fits of its search if it made one.
  void take_sample(const hk_cpu_record& record);

  // How many searches the hook may make from now on. Ask once a tick.
  std::uint32_t searches_allowed(double seconds);

  [[nodiscard]] const hk_layout& layout() const { return layout_; }
  [[nodiscard]] bool has_failed() const;

 private:
  struct Candidate {
    hk_layout layout;  // with what all its fits have in common
    int fits = 0;
  };

  void count_fits();
  void choose();
  void find_inner_client();
  void check(const hk_cpu_record& record);
  bool has_rested(double seconds, double enough);

  hk_layout layout_{};
  std::vector<hk_layout> fits_;  // of the search under way
  std::vector<Candidate> candidates_;
  int searches_ = 0;  // since a layout was last taken
  int doubt_ = 0;
  double rest_seconds_ = 0;
};

}  // namespace hotkeyd

#pragma once

#include <chrono>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "app/analysis.hpp"
#include "app/cpu_tap.hpp"
#include "app/tap.hpp"
#include "discovery/main_thread.hpp"
#include "discovery/server_process.hpp"

namespace hotkeyd {

// All that the agent holds of one server. It goes by a label, and outlasts a restart of the
// process.
class Server {
 public:
  using Clock = std::chrono::steady_clock;

  struct Tick {
    double seconds = 0;
    bool ends_interval = false;
    WallTime now;
  };

  Server(std::string label, const Settings& settings)
      : reads_tls_(settings.tls), analysis_(std::move(label), settings) {}

  // False if the hooks have no room for it. `process` must last until take_exit().
  bool watch(ServerProcess& process, Capture& capture);
  void follow_changes(std::string label);
  std::vector<Change> take_exit(Clock::time_point now);

  // One of these three follows each plan. A look then takes the next three, in order.
  void sample_throughout(const Plan::Server& plan);
  void await_look(const Plan::Server& plan);
  void pause();
  void prepare_look();
  void open_window();
  void close_window();

  std::vector<Change> end_tick(const Tick& tick);
  std::vector<Change> end_interval(WallTime now);
  void finish(double seconds);

  // Only while it runs.
  Tap& tap() { return *running_->tap; }
  CpuTap& cpu_tap() { return *running_->cpu_tap; }
  [[nodiscard]] const std::string& label() const { return analysis_.facts().server; }
  [[nodiscard]] std::optional<Clock::time_point> exited() const { return exited_; }
  [[nodiscard]] ServerView view() const { return analysis_.view(); }

 private:
  struct Reading {
    Clock::time_point time;
    IoCounts io;
  };
  struct Running {
    ServerProcess* process;
    std::unique_ptr<Tap> tap;
    std::unique_ptr<CpuTap> cpu_tap;
    MainThread main_thread;
    double cpu_seconds = 0;  // since the main thread's were last read
    double unpolled_seconds = 0;
    double stuck_seconds = 0;

    enum class Mode : std::uint8_t { paused, throughout, in_looks } mode = Mode::paused;
    Plan::Server plan;
    Reading accounted;  // up to which looks, or time counted as unseen, stand for its traffic
    Reading window_start;
    IoCounts owed;
    IoCounts latest_all;   // that the latest look stood for
    bool sat_out = false;  // some look since then
  };

  [[nodiscard]] Reading read_io() const {
    return {Clock::now(), running_->main_thread.io_counts()};
  }
  void give_up_on_old_time(double most_seconds);
  Vitals take_vitals(double seconds, bool ends_interval);
  void poll_main_thread(Vitals& vitals, bool ends_interval);

  bool reads_tls_;
  Analysis analysis_;
  std::optional<Running> running_;
  std::optional<Clock::time_point> exited_;
};

}  // namespace hotkeyd

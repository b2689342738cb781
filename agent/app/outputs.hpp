#pragma once

#include <functional>
#include <memory>

#include "app/signals.hpp"
#include "model/settings.hpp"
#include "model/snapshot.hpp"
#include "output/feed/feed.hpp"
#include "output/history/history_recorder.hpp"
#include "output/http/http_server.hpp"
#include "output/live/display.hpp"
#include "output/log/change_log.hpp"
#include "output/page/page_file.hpp"

namespace hotkeyd {

// Everything that a run tells the world. Whatever could block has a thread of its own, so none of
// these calls can hold up the drain.
class Outputs {
 public:
  // Opens what takes privileges: the history and the --html file. The history's thread calls
  // `drop_thread_privileges` before this returns.
  Outputs(const Settings& settings, const std::function<void()>& drop_thread_privileges);
  // Starts the rest, which takes none.
  void start();

  void take(const Change& change);
  void publish(Snapshot latest);
  // Around Ctrl-Z. The first waits up to a second for the terminal.
  void give_up_terminal();
  void resume();
  // Saves the page and prints the report of a --duration run. If one fails, the other is still
  // done. Only this waits for a reader: as long as it takes, until a signal says otherwise.
  void finish(const Snapshot& last, const Signals& signals, Signals::Request ended_by);

 private:
  const Settings& settings_;
  Naming shared_naming_;  // for all that others than the operator can read
  ChangeLog change_log_;
  bool announced_ = false;  // to systemd, with the first snapshot
  std::unique_ptr<Display> display_;
  std::unique_ptr<HistoryRecorder> history_;
  std::unique_ptr<HttpServer> http_;
  std::unique_ptr<Feed> feed_;
  std::optional<PageFile> page_file_;
};

}  // namespace hotkeyd

#pragma once

#include <memory>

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
  // Drops this process's privileges on the way, as soon as what needs them is open.
  explicit Outputs(const Settings& settings);

  void take(const Change& change);
  void publish(Snapshot latest);
  // Around Ctrl-Z. The first waits up to a second for the terminal.
  void give_up_terminal();
  void resume();
  // Prints the report of a --duration run.
  void finish(const Snapshot& last);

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

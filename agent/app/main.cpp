#include <exception>

#include "app/check.hpp"
#include "app/run.hpp"
#include "base/failure.hpp"
#include "base/log.hpp"
#include "config/options.hpp"
#include "output/history/history_command.hpp"
#include "output/log/service_notice.hpp"

namespace {

int exit_status_of_task(int argc, char** argv) {
  using namespace hotkeyd;
  try {
    if (const auto settings = read_settings(argc, argv)) {
      log::set_level(settings->log_level);
      if (settings->task == Task::watch) run(*settings);
      if (settings->task == Task::check) check(*settings);
      if (settings->task == Task::history) print_history(*settings);
    }
    return 0;
  } catch (const UsageError& error) {
    log::error(error.what());
    return 2;
  } catch (const std::exception& error) {
    log::error(error.what());
    return 1;
  }
}

}  // namespace

int main(int argc, char** argv) {
  const int status = exit_status_of_task(argc, argv);
  hotkeyd::service_notice::flush();
  hotkeyd::log::flush();
  return status;
}

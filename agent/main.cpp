#include <exception>

#include "check.hpp"
#include "config/options.hpp"
#include "model/failure.hpp"
#include "model/log.hpp"
#include "run.hpp"

int main(int argc, char** argv) {
  using namespace hotkeyd;
  try {
    if (const auto settings = read_settings(argc, argv)) {
      log::set_level(settings->log_level);
      (settings->task == Task::check ? check : run)(*settings);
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

#include "config/validate.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/failure.hpp"
#include "config/feed_options.hpp"
#include "config/option_table.hpp"

namespace hotkeyd::config {
namespace {

using Source = std::vector<Assignment>;

const Assignment* first(const Source& source, std::string_view name) {
  const auto found = std::ranges::find(source, name, &Assignment::name);
  return found == source.end() ? nullptr : &*found;
}

// The option in a message: where it was set, if a file did it.
std::string label(const Source& source, const std::string& name) {
  const Assignment* given = first(source, name);
  return given == nullptr ? "--" + name : given->label();
}

Settings assign(const Source& source, Settings settings = {}) {
  for (const Assignment& given : source) {
    const Option& option = *find_option(given.name);
    const Assignment& earliest = *first(source, given.name);
    if (!option.repeatable && earliest.value != given.value) {
      throw UsageError(fmt::format("{} is given twice, with different values", given.label()),
                       given.place.empty() ? "keep one" : "remove this line or " + earliest.place);
    }
    option.apply(settings, given);
  }
  if (settings.exact && settings.sample_every) {
    throw UsageError(label(source, "sample-every") + " conflicts with exact counting",
                     "drop either it or " + label(source, "exact"));
  }
  if (!settings.pids.empty() && !settings.ports.empty()) {
    throw UsageError(label(source, "port") + " conflicts with " + label(source, "pid"),
                     "choose the servers by one or the other");
  }
  return settings;
}

}  // namespace

Settings validate(const Source& file, const Source& command_line, Task task) {
  Settings settings = assign(file);

  // The command line also wins over what it would otherwise add to or conflict with.
  const Settings typed = assign(command_line);
  if (!typed.pids.empty() || !typed.ports.empty()) {
    settings.pids.clear();
    settings.ports.clear();
  }
  if (!typed.pattern_rules.empty()) settings.pattern_rules.clear();
  if (typed.exact) settings.sample_every.reset();
  if (typed.sample_every) settings.exact = false;
  settings = assign(command_line, settings);
  settings.task = task;

  if (task == Task::history && (!typed.pids.empty() || !typed.ports.empty())) {
    throw UsageError("history does not take --pid or --port", "choose a server with --server");
  }
  if (settings.html && (!settings.duration || task != Task::watch)) {
    throw UsageError(label(typed.html ? command_line : file, "html") + " needs a --duration run",
                     "write hotkeyd --duration 30s --html FILE, or open / of a running agent");
  }
  if (settings.json && !settings.duration && task != Task::history) {
    throw UsageError(label(typed.json ? command_line : file, "json") + " needs --duration",
                     "add --duration 10s, or read /api/v1/report from a running agent");
  }
  const Assignment* password_file = first(command_line, "publish-password-file");
  if (password_file == nullptr) password_file = first(file, "publish-password-file");
  if (password_file != nullptr && !settings.feed)
    throw UsageError(password_file->label() + " needs --publish", "add that, or drop this");
  if (settings.feed && task == Task::watch) read_feed_password(*settings.feed, password_file);
  return settings;
}

}  // namespace hotkeyd::config

#include "config/options.hpp"

#include <absl/strings/ascii.h>
#include <fmt/core.h>

#include <CLI/CLI.hpp>

#include "base/failure.hpp"
#include "config/config_file.hpp"
#include "config/option_table.hpp"
#include "config/text.hpp"
#include "config/validate.hpp"
#include "config/values.hpp"
#include "names/key_name.hpp"

namespace hotkeyd {
namespace {

using namespace config;

constexpr const char* kDescription =
    "Finds the hot keys of Redis and Valkey by watching their sockets from the kernel.\n";
constexpr const char* kFooter = R"(Times are written as 500ms, 10s, 1.5s, 2m, 1h or 1d.

Examples:
  Report the busiest keys of the next ten seconds:
    sudo hotkeyd --duration 10s
  Keep watching one server, and serve metrics at http://127.0.0.1:9379/metrics:
    sudo hotkeyd --port 6379
  List the worst keys of the last week:
    sudo hotkeyd history --since 7d --summary

Exit status: 0 done, 1 failed, 2 wrong usage.)";
constexpr const char* kSeeHelp = "see hotkeyd --help";

// CLI11 only collects the words: the option table gives them meaning, as it does for the file.
void declare_options(CLI::App& app) {
  for (const Option& option : option_table()) {
    const std::string name = "--" + option.name;
    CLI::Option* declared = option.value_name.empty()
                                ? app.add_flag(name, option.help)
                                : app.add_option(name, option.help)->type_name(option.value_name);
    declared->group(option.group)->take_all();
    // Lets `--pid $(pidof redis-server)` name several processes.
    if (option.takes_list) declared->allow_extra_args();
  }
}

const CLI::App* declare_history(CLI::App& app) {
  CLI::App* history = app.add_subcommand("history", "List past hot spells")->fallthrough();
  history->footer("It also takes --json, --top, --state-dir and --config.");
  history->add_option("--since", "From this long ago, or from a date and time")->type_name("WHEN");
  history->add_option("--until", "Up to this long ago, or up to a date and time")
      ->type_name("WHEN");
  history->add_option("--server", "Only the server with this label, such as 6379")
      ->type_name("LABEL");
  history->add_option("--key", "Only this key, or keys that match")->type_name("GLOB");
  const std::string summary_help = "One row for each key, the longest hot first";
  history->add_flag("--summary", summary_help);
  return history;
}

HistoryQuery read_query(const CLI::App& history) {
  const auto given = [&](const std::string& name) -> std::optional<std::string> {
    const CLI::Option* option = history.get_option("--" + name);
    if (option->empty()) return std::nullopt;
    return option->results().front();
  };
  HistoryQuery query{.server = given("server"), .key = given("key")};
  if (const auto since = given("since")) query.since = to_time_back({"since", *since, ""});
  if (const auto until = given("until")) query.until = to_time_back({"until", *until, ""});
  if (const auto summary = given("summary")) query.summary = to_flag({"summary", *summary, ""});
  if (query.since && query.until && *query.since < *query.until) {
    throw UsageError("--since is later than --until", "swap them");
  }
  return query;
}

[[noreturn]] void refuse_unknown(const std::string& word) {
  const std::string written = word.substr(0, word.find('='));
  if (!word.starts_with('-')) {
    const bool number = !word.empty() && word.find_first_not_of("0123456789") == std::string::npos;
    throw UsageError("unexpected argument " + quote(word),
                     number ? "to watch that process, write --pid " + word : kSeeHelp);
  }
  const std::string name = written.substr(std::min(written.find_first_not_of('-'), written.size()));
  const auto nearest =
      nearest_option(absl::AsciiStrToLower(name),
                     {"config", "help", "version", "since", "until", "server", "key", "summary"});
  if (nearest == name && word.starts_with("--") && find_option(name) == nullptr) {
    throw UsageError(quote(written) + " is an option of history",
                     "write hotkeyd history " + escape(word));
  }
  throw UsageError("unknown option " + quote(written),
                   nearest ? fmt::format("did you mean --{}?", *nearest) : kSeeHelp);
}

[[noreturn]] void refuse_missing_value(const Option& option) {
  throw UsageError(fmt::format("--{} needs a value", option.name),
                   fmt::format("write --{} {}", option.name, option.value_name));
}

std::vector<Assignment> typed_assignments(const CLI::App& app) {
  std::vector<Assignment> assignments;
  for (const Option& option : option_table()) {
    for (const std::string& value : app.get_option("--" + option.name)->results()) {
      // CLI11 takes the next option as the value, as in `--pid $(pidof absent) --duration 10s`.
      if (value.starts_with("--")) refuse_missing_value(option);
      assignments.push_back({option.name, value, ""});
    }
  }
  return assignments;
}

}  // namespace

std::optional<Settings> read_settings(int argc, const char* const* argv) {
  CLI::App app(kDescription, "hotkeyd");
  app.footer(kFooter)->allow_extras();
  app.get_formatter()->column_width(24);
  app.set_help_flag("-h,--help", "Print this help");
  app.set_version_flag("--version", "hotkeyd " HOTKEYD_VERSION, "Print the version");
  std::string path;
  const CLI::Option* config_option =
      app.add_option("--config", path, "Read `name = value` lines; the command line wins")
          ->type_name("FILE");
  declare_options(app);
  const CLI::App* check =
      app.add_subcommand("check", "Test this host, and say what can be seen of each server")
          ->fallthrough();
  const CLI::App* history = declare_history(app);
  app.require_subcommand(0, 1);

  try {
    app.parse(argc, argv);
  } catch (const CLI::Success& request) {
    app.exit(request);
    return std::nullopt;
  } catch (const CLI::ParseError& error) {
    const std::string_view last = argv[argc - 1];
    const Option* option = last.starts_with("--") ? find_option(last.substr(2)) : nullptr;
    if (option != nullptr && !option->value_name.empty()) refuse_missing_value(*option);
    throw UsageError(escape(error.what()), kSeeHelp);
  }
  const std::vector<Assignment> typed = typed_assignments(app);
  if (const auto unknown = app.remaining(true); !unknown.empty()) refuse_unknown(unknown.front());

  Task task = check->parsed() ? Task::check : Task::watch;
  if (history->parsed()) task = Task::history;
  Settings settings = validate(
      config_option->empty() ? std::vector<Assignment>() : read_config_file(path), typed, task);
  settings.query = read_query(*history);
  return settings;
}

}  // namespace hotkeyd

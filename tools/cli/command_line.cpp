#include <algorithm>
#include <csignal>
#include <cstdio>
#include <new>

#include <CLI/CLI.hpp>

#include "varbench/api/cpp/standard_arithmetic.hpp"
#include "varbench/api/cpp/varbench.hpp"
#include "varbench/core/build_info.hpp"
#include "varbench/core/error.hpp"
#include "varbench/core/parallel.hpp"
#include "varbench/core/text/escape.hpp"
#include "varbench/core/text/files.hpp"
#include "varbench/tools/cli/commands.hpp"

namespace varbench {
namespace {

std::string last_name(const Parameter& parameter) {
  return parameter.name.substr(parameter.name.rfind(',') + 1);
}

void declare_parameter(CLI::App& app, const Parameter& parameter) {
  const bool positional = !parameter.name.starts_with('-');
  if (!positional && parameter.value.empty()) {
    app.add_flag(parameter.name)->description(parameter.help);
    return;
  }
  CLI::Option* option = app.add_option(parameter.name)->description(parameter.help);
  option->type_name(parameter.value)->required(parameter.required);
  if (!parameter.repeated) return;
  // A repeated option takes one value each time, and leaves what follows to the positionals.
  if (positional) option->expected(1, -1)->allow_extra_args();
  option->take_all();
}

std::string quoted_command_line(int argc, char** argv) {
  std::string line;
  for (int i = 0; i < argc; ++i) line += (i > 0 ? " " : "") + escape_shell(argv[i]);
  return line;
}

/// Refuses what no parameter took, with the nearest name that the user may have meant.
void refuse_extras(const CLI::App& app, const Command& command) {
  const std::vector<std::string> extras = app.remaining();
  for (const std::string& extra : extras) {
    if (!extra.starts_with('-') || extra == "--") continue;
    std::vector<std::string> names;
    for (const Parameter& parameter : command.parameters) {
      if (parameter.name.starts_with('-')) names.push_back(last_name(parameter));
    }
    throw unknown_name("option", extra.substr(0, extra.find('=')), names);
  }
  if (extras.empty() || extras.back() == "--") return;
  throw InputError("'{}' is one argument too many; put patterns in quotes, and see 'varbench {} --help'",
                   extras.back(), command.name);
}

int parse_and_run(int argc, char** argv, const Registries& registries) {
  const std::vector<Command> commands = all_commands();
  CLI::App app("Measures the bias, variance and efficiency of Monte Carlo estimators.", "varbench");
  app.set_version_flag("--version", fmt::format("varbench {}", build_info().version));
  app.footer("Exit status: 0 fine; 1 a regression, a failed cell or unexpected bias; 2 bad usage or input.");
  app.allow_extras()->require_subcommand(0, 1);
  std::vector<std::string> names;
  for (const Command& command : commands) {
    CLI::App* subcommand = app.add_subcommand(names.emplace_back(command.name), command.summary);
    for (const Parameter& parameter : command.parameters) declare_parameter(*subcommand, parameter);
  }
  try {
    app.parse(argc, argv);
  } catch (const CLI::Success& request) {
    return app.exit(request);
  } catch (const CLI::ParseError& error) {
    const auto chosen = app.get_subcommands();
    throw InputError("{}; see 'varbench {}--help'", error.what(),
                     chosen.empty() ? "" : chosen.front()->get_name() + " ");
  }
  if (const auto extras = app.remaining(); !extras.empty()) throw unknown_name("command", extras[0], names);
  if (app.get_subcommands().empty()) {
    throw InputError("give a command, such as 'varbench run quick'\n\n{}", app.help());
  }

  const CLI::App& chosen = *app.get_subcommands().front();
  const Command& command = *std::ranges::find(commands, chosen.get_name(), &Command::name);
  refuse_extras(chosen, command);
  Arguments::Values values;
  for (const Parameter& parameter : command.parameters) {
    values[last_name(parameter)] = chosen.get_option(last_name(parameter))->results();
  }
  return command.run(Arguments(std::move(values), quoted_command_line(argc, argv)), registries);
}

}  // namespace

// The one function that prints errors.
int main(int argc, char** argv, const Catalog& catalog) {
  const auto fail = [](const char* message, int status) {
    std::fflush(stdout);
    std::fprintf(stderr, "varbench: %s\n", message);
    return status;
  };
  reserve_standard_descriptors();
  // Past `ulimit -f`, a write then fails as on a full disk, where this signal would end us without a word.
  std::signal(SIGXFSZ, SIG_IGN);
  try {
    catalog.check();
    const StandardArithmetic arithmetic;
    int status = 0;
    with_threads(0, [&] { status = parse_and_run(argc, argv, catalog); });
    if (std::fflush(stdout) != 0) throw InputError("cannot write to stdout; check that its disk has room");
    return status;
  } catch (const InputError& error) {
    return fail(error.what(), exit_bad_input);
  } catch (const NotApplicable& error) {
    return fail(error.what(), exit_bad_input);
  } catch (const std::bad_alloc&) {
    return fail("out of memory; use fewer threads, cells or replicates", exit_finding);
  } catch (const std::exception& error) {
    return fail(error.what(), exit_finding);
  }
}

}  // namespace varbench

#pragma once

#include <vector>

#include "varbench/tools/cli/command.hpp"

namespace varbench {

// Each is defined in the file of its name.
Command show_command();
Command run_command();
Command merge_command();
Command check_command();
Command plot_command();

/// In the order of the help.
inline std::vector<Command> all_commands() {
  return {
      // Finding out what there is.

      // Measuring.
      run_command(), merge_command(),

      // Reading reports.
      show_command(),
      plot_command(),

      // Guarding against regressions.
      check_command(),

      // Pictures.

      // Estimates from other programs.
  };
}

}  // namespace varbench

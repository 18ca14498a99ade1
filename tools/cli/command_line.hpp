#pragma once

namespace varbench {

struct Registries;

/// The whole program. It alone prints errors, and it returns the exit status.
int run_command_line(int argc, char** argv, const Registries& registries);

}  // namespace varbench

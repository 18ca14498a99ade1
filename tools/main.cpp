#include "varbench/estimators/registries.hpp"
#include "varbench/tools/cli/command_line.hpp"

int main(int argc, char** argv) {
  return varbench::run_command_line(argc, argv, varbench::built_in_registries());
}

#include "varbench/tools/api/varbench.hpp"

#include "varbench/tools/cli/command_line.hpp"

namespace varbench {

Catalog built_ins() { return Catalog(built_in_registries()); }

int main(int argc, char** argv, const Catalog& catalog) { return run_command_line(argc, argv, catalog); }

}  // namespace varbench

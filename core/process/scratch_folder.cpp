#include "varbench/core/process/scratch_folder.hpp"

#include <cerrno>
#include <cstdlib>
#include <cstring>
#include <fstream>

#include "varbench/core/error.hpp"

namespace varbench {
namespace {

InputError no_scratch_space() {
  return InputError("cannot write temporary files: {}; set TMPDIR to a writable folder with room",
                    std::strerror(errno));
}

}  // namespace

ScratchFolder::ScratchFolder() {
  const char* chosen = std::getenv("TMPDIR");
  std::string pattern =
      fmt::format("{}/varbench-XXXXXX", chosen != nullptr && *chosen != '\0' ? chosen : "/tmp");
  if (mkdtemp(pattern.data()) == nullptr) throw no_scratch_space();
  path_ = std::filesystem::absolute(pattern);
}

ScratchFolder::~ScratchFolder() {
  std::error_code ignored;
  std::filesystem::remove_all(path_, ignored);
}

void ScratchFolder::add(std::string_view name, std::string_view contents) const {
  std::filesystem::create_directories((path_ / name).parent_path());
  if (!(std::ofstream(path_ / name, std::ios::binary) << contents << std::flush)) throw no_scratch_space();
}

}  // namespace varbench

#include "varbench/tools/cli/python.hpp"

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <filesystem>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "varbench/core/embedded.hpp"
#include "varbench/core/error.hpp"
#include "varbench/core/process/child_process.hpp"
#include "varbench/core/process/scratch_folder.hpp"
#include "varbench/core/text/files.hpp"

namespace varbench {
namespace {

// The exit statuses of tools/plot/__main__.py, which leaves the cause of each in a file.
constexpr int python_cannot_write = 3;
constexpr int python_lacks_packages = 4;

std::vector<std::string> python_candidates() {
  const char* chosen = std::getenv("VARBENCH_PYTHON");
  if (chosen != nullptr && *chosen != '\0') return {chosen};
  return {"python3", "/usr/bin/python3"};
}

std::vector<DrawnFile> files_in(const std::filesystem::path& folder) {
  std::vector<DrawnFile> files;
  for (const auto& entry : std::filesystem::directory_iterator(folder))
    files.push_back({entry.path().filename(), read_file(entry, UINTMAX_MAX)});
  std::ranges::sort(files, {}, &DrawnFile::name);
  return files;
}

std::vector<DrawnFile> draw_with_python(const PythonCall& call) {
  const ScratchFolder folder;
  for (const EmbeddedFile& file : plot_script_files()) {
    folder.add(fmt::format("plot/{}", file.name), file.contents);
  }
  folder.add("data", call.data);
  std::filesystem::create_directory(folder / "drawn");
  std::vector<std::string> obstacles;
  for (const std::string& python : python_candidates()) {
    std::vector<std::string> words{python, folder / "plot", call.module,
                                   fmt::format("{}", fmt::join(call.packages, ",")), folder / "data"};
    words.insert(words.end(), call.arguments.begin(), call.arguments.end());
    folder.add("cause", "");
    const FinishedChild child = run_to_end({words, ".", folder.path()}, INFINITY);
    std::fputs((child.out + child.err).c_str(), stderr);
    if (child.exit_status == 0) return files_in(folder / "drawn");
    std::string cause = read_file(folder / "cause", 1 << 20);
    if (child.exit_status == python_cannot_write) {
      throw InputError("{}; set TMPDIR to a writable folder with room", cause);
    }
    if (!child.started) {
      cause = "it " + child.failure;
    } else if (child.exit_status != python_lacks_packages) {
      throw Error("{} stopped before the pictures were finished", python);
    }
    obstacles.push_back(fmt::format("{}: {}", python, cause));
  }
  throw InputError(
      "found no Python that can draw ({}). Install the packages with 'sudo apt install python3-{}' or "
      "'conda install {}', or set VARBENCH_PYTHON to a Python that has them",
      fmt::join(obstacles, "; "), fmt::join(call.packages, " python3-"), fmt::join(call.packages, " "));
}

}  // namespace

std::vector<DrawnFile> run_python(const PythonCall& call) {
  std::vector<DrawnFile> files;
  with_signals_deferred([&] { files = draw_with_python(call); });
  return files;
}

}  // namespace varbench

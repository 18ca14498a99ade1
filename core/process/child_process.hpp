#pragma once

#include <functional>
#include <optional>
#include <string>

#include "varbench/core/process/keeper.hpp"

namespace varbench {

/// So much of the end of a child's stdout, and of its stderr, is kept.
inline constexpr std::size_t kept_output_bytes = 4 << 20;

struct FinishedChild {
  /// Empty after exit status 0. Otherwise it goes on from the command, as in "ended with exit status 3".
  std::string failure = {};
  /// Empty if a signal ended it, or it never started.
  std::optional<int> exit_status = {};
  bool started = false;
  std::string out = {};
  std::string err = {};
  /// User and system time, with that of the descendants that it waited for.
  double cpu_seconds = 0;
  double wall_seconds = 0;
};

/// Runs a command without a shell or input, in our environment. Whatever it leaves running is killed.
/// Many threads may call this at once, within `with_signals_deferred`.
FinishedChild run_to_end(Invocation command, double timeout_seconds);

/// An empty folder for one command, at a path that no other has had. Removing a folder can wait for the disk,
/// so it is emptied and renamed for the next. All go at the end of `with_signals_deferred`, or if we are
/// killed.
struct OutputFolder {
  OutputFolder();
  OutputFolder(const OutputFolder&) = delete;
  OutputFolder& operator=(const OutputFolder&) = delete;
  ~OutputFolder();

  std::filesystem::path path;
};

/// During `action`, a signal such as Ctrl-C makes every `run_to_end` kill its child and throw, so that the
/// callers clear up. The signal takes its usual course afterwards; if we survive that, an Error follows.
void with_signals_deferred(const std::function<void()>& action);

/// Throws an Error if such a signal has come.
void throw_if_signalled();

}  // namespace varbench

#pragma once

#include <filesystem>
#include <memory>
#include <string>
#include <vector>

#include <sys/resource.h>
#include <sys/types.h>

// A command is started by a copy of this process, its keeper, which is a child subreaper (see prctl(2)). So
// all that the command starts stays within the keeper's reach, whatever its process group or session. The
// keeper outlives us if we are killed, and clears up then too. Copying a process takes a millisecond or
// more, so one keeper runs many commands in turn.

namespace varbench {

struct Invocation {
  std::vector<std::string> words;
  std::filesystem::path folder;
  /// A folder to remove if we are killed before the next command; empty for none.
  std::filesystem::path scratch = {};
};

struct CommandEnding {
  /// An errno value if the command could not be started.
  int start_error = 0;
  /// The command's wait status and resource usage, as `wait4` gives them.
  int status = 0;
  rusage usage = {};
};

struct KeeperOrder;

class Keeper {
 public:
  Keeper();
  Keeper(const Keeper&) = delete;
  Keeper& operator=(const Keeper&) = delete;
  /// Stops the command if it still runs, and waits until none of its processes is left.
  ~Keeper();

  /// Starts the command without input, with these descriptors as its stdout and stderr, and no others. The
  /// last command's ending must have been taken, without a `stop`.
  void start(const Invocation& command, int out, int err);
  /// It becomes readable once the command has ended, and all that it left running has been killed.
  int descriptor() const { return socket_; }
  /// Sends the command SIGTERM, and a second later SIGKILL.
  void stop() const;
  /// Waits for the end.
  CommandEnding ending() const;

 private:
  /// In memory that the keeper shares.
  std::unique_ptr<KeeperOrder, void (*)(KeeperOrder*)> order_;
  pid_t keeper_ = 0;
  int socket_ = -1;
};

}  // namespace varbench

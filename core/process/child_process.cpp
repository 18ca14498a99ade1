#include "varbench/core/process/child_process.hpp"

#include <algorithm>
#include <array>
#include <atomic>
#include <cerrno>
#include <chrono>
#include <csignal>
#include <cstring>
#include <exception>
#include <mutex>

#include <fcntl.h>
#include <poll.h>
#include <sys/wait.h>
#include <unistd.h>

#include "varbench/core/error.hpp"
#include "varbench/core/process/scratch_folder.hpp"
#include "varbench/core/watcher.hpp"

namespace varbench {
namespace {

constexpr std::array ending_signals = {SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGPIPE};
std::atomic<int> deferred_signal = 0;

/// One of a child's outputs. Each child has its own, as it may hand one to a server that writes on.
class OutputPipe {
 public:
  OutputPipe() {
    if (pipe2(ends_.data(), O_CLOEXEC) != 0) throw Error("cannot open a pipe: {}", std::strerror(errno));
    fcntl(read_end(), F_SETFL, O_NONBLOCK);
  }
  OutputPipe(const OutputPipe&) = delete;
  OutputPipe& operator=(const OutputPipe&) = delete;
  ~OutputPipe() { std::ranges::for_each(ends_, close); }

  int read_end() const { return ends_[0]; }
  int write_end() const { return ends_[1]; }

  /// Appends what is there, and keeps the end of `text`. It is bounded, so that a child that never stops
  /// writing still meets its timeout.
  void drain_into(std::string& text) const {
    std::array<char, 1 << 16> chunk;
    for (std::size_t taken = 0; taken < kept_output_bytes;) {
      const ssize_t count = read(read_end(), chunk.data(), chunk.size());
      if (count <= 0) break;
      text.append(chunk.data(), count);
      taken += count;
    }
    if (text.size() > 2 * kept_output_bytes) text.erase(0, text.size() - kept_output_bytes);
  }

 private:
  std::array<int, 2> ends_{};
};

// What waits for another command. All of it lasts to the end of `with_signals_deferred`.
std::vector<std::unique_ptr<Keeper>> idle_keepers;
std::vector<std::filesystem::path> idle_folders;
std::optional<ScratchFolder> parent_of_outputs;
std::mutex shared_mutex;

std::filesystem::path unused_output_path() {
  static std::atomic<std::uint64_t> count = 0;
  return *parent_of_outputs / std::to_string(++count);
}

std::unique_ptr<Keeper> take_keeper() {
  const std::scoped_lock lock(shared_mutex);
  if (idle_keepers.empty()) return std::make_unique<Keeper>();
  std::unique_ptr<Keeper> keeper = std::move(idle_keepers.back());
  idle_keepers.pop_back();
  return keeper;
}

void give_back(std::unique_ptr<Keeper> keeper) {
  const std::scoped_lock lock(shared_mutex);
  idle_keepers.push_back(std::move(keeper));
}

/// Takes the child's outputs until it has ended. False if it had to be stopped, at its timeout or for a
/// signal.
bool follow_child(const Keeper& keeper, const OutputPipe& out, const OutputPipe& err, double timeout_seconds,
                  FinishedChild& child) {
  constexpr int pause_milliseconds = 20;
  const auto deadline = std::chrono::steady_clock::now() + std::chrono::duration<double>(timeout_seconds);
  for (bool stopped = false;;) {
    std::array<pollfd, 3> events{
        {{keeper.descriptor(), POLLIN, 0}, {out.read_end(), POLLIN, 0}, {err.read_end(), POLLIN, 0}}};
    poll(events.data(), events.size(), pause_milliseconds);
    out.drain_into(child.out);
    err.drain_into(child.err);
    if (events[0].revents != 0) return !stopped;
    checkpoint();
    stopped |= deferred_signal != 0 || std::chrono::steady_clock::now() > deadline;
    if (stopped) keeper.stop();
  }
}

std::string failure_of_status(int status) {
  if (WIFSIGNALED(status))
    return fmt::format("was ended by signal {} ({})", WTERMSIG(status), strsignal(WTERMSIG(status)));
  return WEXITSTATUS(status) == 0 ? "" : fmt::format("ended with exit status {}", WEXITSTATUS(status));
}

/// Handlers belong to the whole process, so only one thread at a time replaces them.
class DeferredSignals {
 public:
  DeferredSignals() {
    struct sigaction defer{};
    defer.sa_handler = [](int signal) { deferred_signal = signal; };
    defer.sa_flags = SA_RESTART;
    for (std::size_t i = 0; i < ending_signals.size(); ++i) {
      sigaction(ending_signals[i], nullptr, &usual_[i]);
      if (usual_[i].sa_handler != SIG_IGN) sigaction(ending_signals[i], &defer, nullptr);
    }
  }
  DeferredSignals(const DeferredSignals&) = delete;
  DeferredSignals& operator=(const DeferredSignals&) = delete;
  ~DeferredSignals() {
    for (const auto& keeper : idle_keepers) keeper->stop();  // They end while the folders are removed.
    idle_folders.clear();
    parent_of_outputs.reset();
    idle_keepers.clear();
    for (std::size_t i = 0; i < ending_signals.size(); ++i) sigaction(ending_signals[i], &usual_[i], nullptr);
    if (const int signal = deferred_signal.exchange(0)) std::raise(signal);
  }

 private:
  static inline std::mutex mutex;
  std::scoped_lock<std::mutex> lock_{mutex};
  std::array<struct sigaction, ending_signals.size()> usual_{};
};

}  // namespace

FinishedChild run_to_end(Invocation command, double timeout_seconds) {
  throw_if_signalled();
  if (const std::scoped_lock lock(shared_mutex); command.scratch.empty() && parent_of_outputs)
    command.scratch = parent_of_outputs->path();
  FinishedChild result;
  const OutputPipe out;
  const OutputPipe err;
  std::unique_ptr<Keeper> keeper = take_keeper();
  const auto start = std::chrono::steady_clock::now();
  keeper->start(command, out.write_end(), err.write_end());
  const bool ended = follow_child(*keeper, out, err, timeout_seconds, result);
  result.wall_seconds = std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
  throw_if_signalled();
  const auto [start_error, status, usage] = keeper->ending();
  if (ended) give_back(std::move(keeper));
  if (start_error != 0) return {fmt::format("could not be started ({})", std::strerror(start_error))};
  result.started = true;
  if (WIFEXITED(status)) result.exit_status = WEXITSTATUS(status);
  result.failure = ended ? failure_of_status(status)
                         : fmt::format("was still running at its timeout of {} s", timeout_seconds);
  for (const timeval& time : {usage.ru_utime, usage.ru_stime})
    result.cpu_seconds += static_cast<double>(time.tv_sec) + 1e-6 * static_cast<double>(time.tv_usec);
  return result;
}

OutputFolder::OutputFolder() {
  const std::scoped_lock lock(shared_mutex);
  if (!parent_of_outputs) parent_of_outputs.emplace();
  if (idle_folders.empty()) {
    path = unused_output_path();
    create_directory(path);
  } else {
    path = std::move(idle_folders.back());
    idle_folders.pop_back();
  }
}

// A server may go on writing after a run has failed, so that run's folder never serves again. Nor does one
// that cannot be emptied, or that has become a link.
OutputFolder::~OutputFolder() {
  std::error_code error;
  if (std::uncaught_exceptions() > 0 || !is_directory(symlink_status(path, error))) return;
  const std::filesystem::path renamed = unused_output_path();
  rename(path, renamed, error);
  for (std::filesystem::directory_iterator entry(renamed, error); !error && entry != end(entry);) {
    remove_all(*entry, error);
    if (!error) entry.increment(error);
  }
  const std::scoped_lock lock(shared_mutex);
  if (!error) idle_folders.push_back(renamed);
}

void throw_if_signalled() {
  if (deferred_signal != 0) throw Error("the run was interrupted");
}

void with_signals_deferred(const std::function<void()>& action) {
  const DeferredSignals signals;
  action();
  throw_if_signalled();
}

}  // namespace varbench

#include "varbench/core/process/keeper.hpp"

#include <algorithm>
#include <array>
#include <cerrno>
#include <csignal>
#include <cstring>
#include <memory_resource>

#include <fcntl.h>
#include <poll.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "varbench/core/error.hpp"

namespace varbench {

/// The next command. The keeper may not allocate, so its texts lie in `storage`.
struct KeeperOrder {
  const char* folder;
  const char* scratch;
  char** environment;
  /// Null if they did not fit.
  char** words;
  /// Linux allows a command's words and environment at most 6 MiB. Only the pages in use take memory.
  std::array<std::byte, 7 << 20> storage;
};

namespace {

/// The time that a command gets to clear up after SIGTERM.
constexpr int grace_milliseconds = 1000;
/// The keeper's end of its socket, after stdin, stdout and stderr.
constexpr int keeper_socket = 3;

KeeperOrder* shared_order() {
  void* memory =
      mmap(nullptr, sizeof(KeeperOrder), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  if (memory == MAP_FAILED) throw Error("cannot start a process: {}", std::strerror(errno));
  return static_cast<KeeperOrder*>(memory);
}

/// The texts as `exec` takes them, copied into `memory`.
char** null_terminated(const std::vector<std::string>& texts, std::pmr::polymorphic_allocator<> memory) {
  char** pointers = memory.allocate_object<char*>(texts.size() + 1);
  *std::ranges::transform(texts, pointers, [&](const std::string& text) {
     return std::strcpy(memory.allocate_object<char>(text.size() + 1), text.c_str());
   }).out = nullptr;
  return pointers;
}

/// Our environment, with PWD set to `folder`, as some programs take their working folder from it.
std::vector<std::string> environment_in(const std::filesystem::path& folder) {
  std::error_code missing;
  std::vector<std::string> variables{"PWD=" + canonical(folder, missing).string()};
  for (char** variable = environ; *variable != nullptr; ++variable) {
    if (!std::string_view(*variable).starts_with("PWD=")) variables.emplace_back(*variable);
  }
  return variables;
}

/// `fork` without the handlers that libraries register for it. OpenBLAS's would stop its threads at each run.
pid_t copy_this_process() {
#ifdef __SANITIZE_THREAD__
  return fork();  // ThreadSanitizer must release its own locks in the copy.
#else
  return static_cast<pid_t>(syscall(SYS_clone, SIGCHLD, 0, 0, 0, 0));
#endif
}

// The keeper is a copy of one thread, and the others may have held locks. So from here to `keep_commands`,
// only system calls are made, and no memory is allocated.

/// The message that starts a command: one byte, with the descriptors of its outputs. See cmsg(3).
struct Cue {
  using Outputs = std::array<int, 2>;

  char byte = 0;
  iovec data{&byte, 1};
  alignas(cmsghdr) std::array<char, CMSG_SPACE(sizeof(Outputs))> control{};
  msghdr message{nullptr, 0, &data, 1, control.data(), control.size(), 0};

  void send_to(int socket, const Outputs& outputs) {
    *CMSG_FIRSTHDR(&message) = {CMSG_LEN(sizeof outputs), SOL_SOCKET, SCM_RIGHTS};
    std::memcpy(CMSG_DATA(CMSG_FIRSTHDR(&message)), outputs.data(), sizeof outputs);
    if (TEMP_FAILURE_RETRY(sendmsg(socket, &message, MSG_NOSIGNAL)) < 0) shutdown(socket, SHUT_WR);
  }

  /// Makes the outputs our stdout and stderr. False once the other end is shut.
  bool take_from(int socket) {
    if (recvmsg(socket, &message, 0) != 1 || (message.msg_flags & MSG_CTRUNC) != 0) return false;
    Outputs outputs{};
    std::memcpy(outputs.data(), CMSG_DATA(CMSG_FIRSTHDR(&message)), sizeof outputs);
    dup2(outputs[0], STDOUT_FILENO);
    dup2(outputs[1], STDERR_FILENO);
    std::ranges::for_each(outputs, close);
    return true;
  }
};

/// A copy of another keeper's socket would hide our end from that keeper.
void keep_only_socket(int socket) {
  // Where our stdin is closed, the socket may have the number of a standard stream.
  socket = fcntl(socket, F_DUPFD, keeper_socket + 1);
  const int nothing = open("/dev/null", O_RDONLY);
  for (int stream = 0; stream < keeper_socket; ++stream) dup2(nothing, stream);
  dup3(socket, keeper_socket, O_CLOEXEC);
#ifdef SYS_close_range  // Linux has it from 5.9 on.
  if (syscall(SYS_close_range, keeper_socket + 1, ~0U, 0) == 0) return;
#endif
  for (int descriptor = keeper_socket + 1, end = getdtablesize(); descriptor < end; ++descriptor)
    close(descriptor);
}

/// Turns this process into the command, in a group of its own and with no signal ignored or blocked.
[[noreturn]] void become_command(char* const* words, char* const* environment, volatile int& start_error) {
  setpgid(0, 0);
  prctl(PR_SET_PDEATHSIG, SIGKILL);  // In case the keeper is killed along with us.
  for (int signal = 1; signal < NSIG; ++signal) std::signal(signal, SIG_DFL);
  sigset_t none;
  sigemptyset(&none);
  sigprocmask(SIG_SETMASK, &none, nullptr);
  execvpe(words[0], words, environment);
  start_error = errno;
  _exit(127);
}

/// Returns an errno value. With `vfork`, the command's CPU time does not include freeing a copy of our
/// memory.
int spawn_command(pid_t& child, char* const* words, char* const* environment) {
  volatile int start_error = 0;
  // NOLINTBEGIN(bugprone-unsafe-functions, *fork): posix_spawn cannot set the signal for a parent's death
  const pid_t started = vfork();
  if (started == 0) become_command(words, environment, start_error);
  // NOLINTEND(bugprone-unsafe-functions, *fork)
  child = started;
  return started < 0 ? errno : start_error;
}

/// Waits for the command. Once our end of the socket is shut, it gets SIGTERM and the time of grace.
void await_command(pid_t child, int child_signals, CommandEnding& ending) {
  std::array<pollfd, 2> events{{{child_signals, POLLIN, 0}, {keeper_socket, POLLIN, 0}}};
  auto& [signals, socket] = events;
  while (socket.revents == 0) {
    signalfd_siginfo signal;
    [[maybe_unused]] const auto taken = read(signals.fd, &signal, sizeof signal);
    // Descendants that lost their parents end here too.
    for (pid_t ended = 0; (ended = wait4(-1, &ending.status, WNOHANG, &ending.usage)) > 0;) {
      if (ended == child) return;
    }
    poll(events.data(), events.size(), -1);
  }
  kill(-child, SIGTERM);
  ending.status = SIGKILL;
  for (int waited = 0; waited < grace_milliseconds && waitpid(child, nullptr, WNOHANG) == 0; ++waited)
    poll(nullptr, 0, 1);
}

/// Returns whether there was a child that we may kill.
bool kill_own_children() {
  const int list = open("/proc/thread-self/children", O_RDONLY);
  bool killed = false;
  pid_t child = 0;
  // A space follows each number.
  for (char letter = 0; read(list, &letter, 1) == 1;) {
    if (letter == ' ') killed |= kill(child, SIGKILL) == 0;
    child = letter == ' ' ? 0 : 10 * child + (letter - '0');
  }
  close(list);
  return killed;
}

void kill_descendants(pid_t child) {
  kill(-child, SIGKILL);
  // The children of each one that dies become ours.
  for (pid_t ended = 0; (ended = waitpid(-1, nullptr, WNOHANG)) >= 0;) {
    if (ended > 0) continue;
    if (!kill_own_children()) return;
    waitpid(-1, nullptr, 0);
  }
}

CommandEnding run_order(const KeeperOrder& order, int child_signals) {
  CommandEnding ending;
  pid_t child = 0;
  if (order.words == nullptr) return {.start_error = E2BIG};
  ending.start_error =
      chdir(order.folder) != 0 ? errno : spawn_command(child, order.words, order.environment);
  if (child > 0) {
    await_command(child, child_signals, ending);
    kill_descendants(child);
  }
  return ending;
}

/// The keeper's whole life: a command for each cue. All signals are blocked.
[[noreturn]] void keep_commands(const KeeperOrder& order) {
  // What is sent to our group, or to all processes of our name, must spare the keeper.
  setpgid(0, 0);
  prctl(PR_SET_NAME, "keeper");
  prctl(PR_SET_CHILD_SUBREAPER, 1);
  // If SIGCHLD is ignored, a child's exit status is lost.
  std::signal(SIGCHLD, SIG_DFL);
  sigset_t child_ended;
  sigemptyset(&child_ended);
  sigaddset(&child_ended, SIGCHLD);
  const int child_signals = signalfd(-1, &child_ended, SFD_NONBLOCK | SFD_CLOEXEC);
  while (Cue().take_from(keeper_socket)) {
    const CommandEnding ending = run_order(order, child_signals);
    send(keeper_socket, &ending, sizeof ending, MSG_NOSIGNAL);
  }
  // Sending fails only if we were killed, and so cannot clear up ourselves.
  if (send(keeper_socket, "", 1, MSG_NOSIGNAL) < 0 && order.scratch != nullptr && *order.scratch != '\0')
    execlp("rm", "rm", "-rf", "--", order.scratch, nullptr);
  _exit(0);
}

}  // namespace

Keeper::Keeper() : order_(shared_order(), [](KeeperOrder* order) { munmap(order, sizeof *order); }) {
  std::array<int, 2> ends{};
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0)
    throw Error("cannot open a socket: {}", std::strerror(errno));
  sigset_t all;
  sigset_t usual;
  sigfillset(&all);
  pthread_sigmask(SIG_SETMASK, &all, &usual);
  keeper_ = copy_this_process();
  if (keeper_ == 0) {
    keep_only_socket(ends[1]);
    keep_commands(*order_);
  }
  const int cause = errno;
  pthread_sigmask(SIG_SETMASK, &usual, nullptr);
  close(ends[1]);
  socket_ = ends[0];
  if (keeper_ > 0) return;
  close(socket_);
  throw Error("cannot start a process: {}", std::strerror(cause));
}

Keeper::~Keeper() {
  stop();
  while (waitpid(keeper_, nullptr, 0) < 0 && errno == EINTR) {
  }
  close(socket_);
}

void Keeper::start(const Invocation& command, int out, int err) {
  std::pmr::monotonic_buffer_resource memory(order_->storage.data(), order_->storage.size(),
                                             std::pmr::null_memory_resource());
  std::error_code missing;
  char* const* paths = null_terminated({absolute(command.folder, missing), command.scratch}, &memory);
  order_->folder = paths[0];
  order_->scratch = paths[1];
  try {
    order_->environment = null_terminated(environment_in(command.folder), &memory);
    order_->words = null_terminated(command.words, &memory);
  } catch (const std::bad_alloc&) {
    order_->words = nullptr;
  }
  Cue().send_to(socket_, {out, err});
}

void Keeper::stop() const { shutdown(socket_, SHUT_WR); }

CommandEnding Keeper::ending() const {
  CommandEnding ending;
  if (TEMP_FAILURE_RETRY(recv(socket_, &ending, sizeof ending, MSG_WAITALL)) != sizeof ending)
    throw Error("the process that watched over the program was killed");
  return ending;
}

}  // namespace varbench

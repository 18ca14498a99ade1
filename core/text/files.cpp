#include "varbench/core/text/files.hpp"

#include <algorithm>
#include <array>
#include <cerrno>
#include <charconv>
#include <cstdio>
#include <cstring>
#include <memory>

#include <fcntl.h>
#include <glob.h>
#include <sys/file.h>
#include <unistd.h>

#include "varbench/core/error.hpp"

namespace varbench {
namespace {

namespace fs = std::filesystem;

struct CloseFile {
  void operator()(std::FILE* file) const { std::fclose(file); }
};
using File = std::unique_ptr<std::FILE, CloseFile>;

InputError cannot_write(const fs::path& path, std::string_view cause) {
  return InputError("cannot write '{}': {}; choose a file in a folder that exists, is writable and has room",
                    path.string(), cause);
}

/// Linux shows a process's descriptors as links in a folder. The file behind one is not ours to replace.
std::optional<int> descriptor_link(const fs::path& path) {
  const auto is_in = [&](const char* folder) {
    std::error_code missing;
    return fs::equivalent(path.parent_path(), folder, missing);
  };
  const std::string name = path.filename();
  int number = 0;
  const auto [end, error] = std::from_chars(name.data(), name.data() + name.size(), number);
  if (error != std::errc() || end != name.data() + name.size()) return {};
  return is_in("/dev/fd") || is_in("/proc/thread-self/fd") ? std::optional(number) : std::nullopt;
}

/// Follows links, even to a file that does not exist yet, but stops at a descriptor.
fs::path follow_links(const fs::path& start) {
  constexpr int most_links = 40;
  std::error_code error;
  fs::path path = fs::absolute(start, error);
  for (int links = 0; links < most_links && !descriptor_link(path) && fs::is_symlink(path, error); ++links)
    path = path.parent_path() / fs::read_symlink(path, error);
  return path;
}

fs::path draft_beside(const fs::path& target) {
  return target.parent_path() / fmt::format(".varbench-{}-{:x}.tmp", getpid(), fs::hash_value(target));
}

bool put_all(std::FILE* file, std::string_view contents) {
  return file != nullptr && std::fwrite(contents.data(), 1, contents.size(), file) == contents.size() &&
         std::fflush(file) == 0;
}

}  // namespace

std::string read_file(const fs::path& path, std::uintmax_t max_bytes) {
  const auto unreadable = [&] {
    return InputError("cannot read '{}': {}; check the path", path.string(), std::strerror(errno));
  };
  const auto check_size = [&](std::uintmax_t bytes) {
    if (bytes <= max_bytes) return;
    throw InputError("'{}' is larger than the limit of {} MiB; split it", path.string(), max_bytes >> 20);
  };
  const File file(std::fopen(path.c_str(), "rb"));
  if (!file) throw unreadable();
  std::string contents;
  if (fs::is_regular_file(path)) {
    check_size(fs::file_size(path));
    contents.reserve(fs::file_size(path));
  }
  std::array<char, 1 << 16> chunk;
  while (const std::size_t count = std::fread(chunk.data(), 1, chunk.size(), file.get())) {
    check_size(contents.size() + count);
    contents.append(chunk.data(), count);
  }
  if (std::ferror(file.get()) != 0) throw unreadable();
  return contents;
}

std::string file_start(const fs::path& path, std::size_t bytes) {
  const File file(std::fopen(path.c_str(), "rb"));
  std::string start(bytes, '\0');
  start.resize(file ? std::fread(start.data(), 1, bytes, file.get()) : 0);
  return start;
}

std::vector<fs::path> matching_files(const fs::path& pattern) {
  std::string for_glob;
  for (const char letter : pattern.native()) {
    if (letter == '[' || letter == '\\') for_glob += '\\';
    for_glob += letter;
    if (for_glob.ends_with("{N}")) for_glob.replace(for_glob.size() - 3, 3, "[0-9]*");
  }
  glob_t found{};
  glob(for_glob.c_str(), GLOB_NOSORT, nullptr, &found);
  std::vector<fs::path> paths(found.gl_pathv, found.gl_pathv + found.gl_pathc);
  globfree(&found);
  std::ranges::sort(
      paths, [](const fs::path& a, const fs::path& b) { return strverscmp(a.c_str(), b.c_str()) < 0; });
  return paths;
}

std::optional<int> descriptor_of(const fs::path& output) {
  return output == "-" ? STDOUT_FILENO : descriptor_link(follow_links(output));
}

bool is_stream(const fs::path& output) {
  std::error_code ignored;
  return descriptor_of(output) || fs::is_other(fs::status(output, ignored));
}

fs::path final_target(const fs::path& output) {
  std::error_code error;
  fs::path target = fs::weakly_canonical(follow_links(output), error);
  if (error) throw cannot_write(output, error.message());
  if (!target.has_filename() || fs::is_directory(target, error)) throw cannot_write(output, "it is a folder");
  return target;
}

fs::path home_folder_of(const fs::path& file) {
  return is_stream(file) ? fs::current_path() : final_target(file).parent_path();
}

void check_writable(const fs::path& path) {
  if (const auto descriptor = descriptor_of(path)) {
    if (const int flags = fcntl(*descriptor, F_GETFL); flags >= 0 && (flags & O_ACCMODE) != O_RDONLY) return;
    throw cannot_write(path, "it is not open for writing");
  }
  if (access(path.c_str(), W_OK) != 0 && errno != ENOENT) throw cannot_write(path, std::strerror(errno));
  if (is_stream(path)) return;
  const fs::path draft = draft_beside(final_target(path));
  if (!File(std::fopen(draft.c_str(), "wb"))) throw cannot_write(path, std::strerror(errno));
  fs::remove(draft);
}

void make_output_folder(const fs::path& folder) {
  if (descriptor_of(folder) == STDOUT_FILENO)
    throw InputError("several files cannot go to stdout; give -o a folder");
  std::error_code error;
  fs::create_directories(folder, error);
  if (error)
    throw InputError("cannot make the folder '{}': {}; choose another", folder.string(), error.message());
  if (access(folder.c_str(), W_OK | X_OK) != 0) throw cannot_write(folder, std::strerror(errno));
}

void write_file(const fs::path& path, std::string_view contents) {
  if (is_stream(path)) {
    // Opened again by name, the file behind a descriptor would lose what it holds.
    const std::optional<int> descriptor = descriptor_of(path);
    std::fflush(stdout);
    const File stream(descriptor ? fdopen(dup(*descriptor), "wb") : std::fopen(path.c_str(), "wb"));
    if (!put_all(stream.get(), contents)) throw cannot_write(path, std::strerror(errno));
    return;
  }
  const fs::path target = final_target(path);
  const fs::path draft = draft_beside(target);
  const File file(std::fopen(draft.c_str(), "wb"));
  std::error_code ignored;
  if (fs::exists(target, ignored)) fs::permissions(draft, fs::status(target).permissions(), ignored);
  if (!put_all(file.get(), contents) || fsync(fileno(file.get())) != 0 ||
      std::rename(draft.c_str(), target.c_str()) != 0) {
    const std::string cause = std::strerror(errno);
    fs::remove(draft, ignored);
    throw cannot_write(path, cause);
  }
}

UpdateLock::UpdateLock(const fs::path& file)
    : folder_(open(home_folder_of(file).c_str(), O_RDONLY | O_CLOEXEC)) {
  TEMP_FAILURE_RETRY(flock(folder_, LOCK_EX));
}

UpdateLock::~UpdateLock() {
  flock(folder_, LOCK_UN);  // A process that was forked meanwhile would hold on to it.
  close(folder_);
}

void reserve_standard_descriptors() {
  // `open` takes the lowest free number. Stdout stays unwritable, so that results cannot vanish unnoticed.
  for (const int descriptor : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
    if (fcntl(descriptor, F_GETFD) < 0) open("/dev/null", descriptor == STDERR_FILENO ? O_WRONLY : O_RDONLY);
  }
}

}  // namespace varbench

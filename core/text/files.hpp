#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace varbench {

/// The file's bytes. An InputError says why it cannot be read, or that it is larger than `max_bytes`.
std::string read_file(const std::filesystem::path& path, std::uintmax_t max_bytes);

/// Up to `bytes` from the start of a file; empty if it cannot be read.
std::string file_start(const std::filesystem::path& path, std::size_t bytes);

/// The paths that exist and match. `*` is any text within a name, `?` one character, and `{N}` starts with a
/// digit. Numbers in the names order them, so that `9.txt` comes before `10.txt`.
std::vector<std::filesystem::path> matching_files(const std::filesystem::path& pattern);

/// The descriptor that an output stands for: 1 for `-`, /dev/stdout, /dev/fd/1 and links to them, and so on.
std::optional<int> descriptor_of(const std::filesystem::path& output);

/// Whether an output is a descriptor, a device or a pipe. Those are written to, and never replaced.
bool is_stream(const std::filesystem::path& output);

/// The file that `write_file` would replace, whether it exists or not. It is the same for all links to it.
std::filesystem::path final_target(const std::filesystem::path& output);

/// The folder from which the relative paths in one of our files start: its own, behind any link, or for a
/// stream the working folder. It is absolute.
std::filesystem::path home_folder_of(const std::filesystem::path& file);

/// Throws an InputError now if `write_file` could not write there later.
void check_writable(const std::filesystem::path& path);

/// Makes the folder for a command that writes several files, unless it exists.
void make_output_folder(const std::filesystem::path& folder);

/// Replaces the file only once all of the new contents are on the disk. Outputs go through an `OutputGuard`.
void write_file(const std::filesystem::path& path, std::string_view contents);

/// Makes processes take turns at reading a file and replacing it. The lock is on its folder, which stays
/// while the file is replaced. On a network file system, it may hold among the processes of one machine only.
class UpdateLock {
 public:
  explicit UpdateLock(const std::filesystem::path& file);
  UpdateLock(const UpdateLock&) = delete;
  UpdateLock& operator=(const UpdateLock&) = delete;
  ~UpdateLock();

 private:
  int folder_;
};

/// Occupies stdin, stdout and stderr if they are closed, so that no file of ours is opened in their place.
void reserve_standard_descriptors();

}  // namespace varbench

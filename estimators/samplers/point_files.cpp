#include "varbench/estimators/samplers/point_files.hpp"

#include <charconv>
#include <set>
#include <span>

#include "varbench/core/text/files.hpp"
#include "varbench/core/text/npy_array.hpp"

namespace varbench {
namespace {

constexpr std::string_view size_placeholder = "{N}";

/// A file whose name has a `*` or `?` of its own stands for itself alone.
std::vector<std::filesystem::path> point_files_at(const std::string& path) {
  if (std::error_code ignored; std::filesystem::exists(path, ignored)) return {path};
  return matching_files(path);
}

PointTable read_point_file(const std::filesystem::path& path) {
  const std::string bytes = read_file(path, max_point_file_bytes);
  const auto parse = bytes.starts_with(npy_magic) ? parse_npy_points : parse_text_points;
  return at_place(path.string(), [&] { return parse(bytes); });
}

PointTable read_point_files(std::span<const std::filesystem::path> paths) {
  PointTable all = read_point_file(paths.front());
  for (const std::filesystem::path& path : paths.subspan(1)) {
    const PointTable more = read_point_file(path);
    if (more.size != all.size || more.dimension != all.dimension) {
      throw InputError(
          "'{}' has sets of {} points with {} coordinates, and '{}' of {} with {}; narrow the pattern to one "
          "size, or "
          "put {{N}} for the number of points",
          path.string(), more.size, more.dimension, paths.front().string(), all.size, all.dimension);
    }
    if (all.coordinates.size() + more.coordinates.size() > max_point_file_coordinates) {
      throw InputError("the files up to '{}' have over {} coordinates, which is the limit; match fewer",
                       path.string(), max_point_file_coordinates);
    }
    all.sets += more.sets;
    all.coordinates.insert(all.coordinates.end(), more.coordinates.begin(), more.coordinates.end());
  }
  return all;
}

}  // namespace

PointFiles::PointFiles(const std::filesystem::path& pattern) : pattern_(pattern.string()) {
  const bool has_size = pattern_.find(size_placeholder) != std::string::npos;
  if (const std::optional<Count> size = has_size ? smallest_size() : 0) smallest_ = find(*size);
  if (smallest_ != nullptr) return;
  // For a plain path, the system can tell why.
  if (!has_size && pattern_.find_first_of("*?") == std::string::npos) read_point_file(pattern);
  throw InputError("file: nothing matches '{}'{}; check the path", pattern_,
                   has_size ? ", with a number of points for {N}" : "");
}

std::string path_for_size(std::string path, Count size) {
  for (std::size_t at = 0; (at = path.find(size_placeholder, at)) != std::string::npos;) {
    path.replace(at, size_placeholder.size(), std::to_string(size));
  }
  return path;
}

const PointTable* PointFiles::find(Count size) const {
  const std::string name = path(size);
  const std::scoped_lock lock(mutex_);
  auto known = tables_.find(name);
  if (known == tables_.end()) {
    const std::vector<std::filesystem::path> files = point_files_at(name);
    known =
        tables_.emplace(name, files.empty() ? std::nullopt : std::optional(read_point_files(files))).first;
  }
  return known->second ? &*known->second : nullptr;
}

std::optional<Count> PointFiles::smallest_size() const {
  // Any number in a matching name could be the one that {N} stands for.
  std::set<Count> numbers;
  for (const std::filesystem::path& file : matching_files(pattern_)) {
    const std::string& name = file.native();
    for (std::size_t at = 0; at < name.size(); ++at) {
      Count number = 0;
      std::from_chars(name.data() + at, name.data() + name.size(), number);
      if (number > 0) numbers.insert(number);
    }
  }
  for (const Count number : numbers) {
    if (!point_files_at(path(number)).empty()) return number;
  }
  return {};
}

}  // namespace varbench

#include "varbench/reports/format/recorded_paths.hpp"

#include "varbench/core/text/files.hpp"

namespace varbench {
namespace {

/// Calls `change` on each path, and tells it whether that is a folder.
void change_recorded_paths(Context& context, Value& suite, const auto& change) {
  if (auto& origin = context.suite_origin; origin && origin->file)
    origin->file = change(*origin->file, false);
  if (suite["directory"].text() == nullptr) return;
  Value::Object members = *suite.object();
  for (auto& [key, value] : members) {
    if (key == "directory") value = change(*value.text(), true);
  }
  suite = std::move(members);
}

}  // namespace

PortableOrigin with_relative_paths(const Report& report, const std::filesystem::path& file) {
  PortableOrigin portable{report.context, report.suite};
  change_recorded_paths(
      portable.context, portable.suite, [&](const std::filesystem::path& path, bool is_folder) {
        // A suite file that is a link stays one, as its own paths start from the link's folder.
        return (is_folder ? weakly_canonical(path) : path).lexically_proximate(home_folder_of(file)).string();
      });
  return portable;
}

void make_paths_absolute(Report& report, const std::filesystem::path& file) {
  const std::filesystem::path home = home_folder_of(file);
  if (auto& origin = report.context.suite_origin; origin && origin->file) {
    const std::filesystem::path recorded = *origin->file;
    origin->may_be_another_copy = recorded.is_absolute() && recorded.parent_path() != home;
  }
  change_recorded_paths(report.context, report.suite, [&](const std::string& path, bool /*is_folder*/) {
    return (home / path).lexically_normal().string();
  });
}

}  // namespace varbench

#include <algorithm>

#include "varbench/core/embedded.hpp"
#include "varbench/core/files.hpp"
#include "varbench/core/json.hpp"
#include "varbench/suites/suite.hpp"

namespace varbench {

std::vector<std::string> built_in_suite_names() {
  std::vector<std::string> names;
  for (const EmbeddedFile& file : built_in_suite_files())
    names.push_back(std::filesystem::path(file.name).stem());
  return names;
}

SuiteSource read_suite(const std::string& name_or_path) {
  for (const EmbeddedFile& file : built_in_suite_files()) {
    if (file.name == name_or_path + ".json") return {name_or_path, parse_value(file.contents)};
  }
  const std::filesystem::path path = name_or_path;
  if (std::error_code ignored; !path.has_extension() && !path.has_parent_path() && !exists(path, ignored)) {
    throw InputError("there is no such file, and {}",
                     unknown_name("suite", name_or_path, built_in_suite_names()).what());
  }
  const std::string text = read_file(path, max_suite_bytes);
  Value value = at_place(name_or_path, [&] { return parse_value(text); });
  // A report or a baseline stands for the suite that it holds.
  if (value["format"].text() != nullptr && value["suite"].object() != nullptr) value = Value(value["suite"]);
  return {name_or_path, std::move(value), path.parent_path()};
}

Value relative_to_folder(const Value& resolved, const std::filesystem::path& folder) {
  if (resolved["directory"].text() == nullptr) return resolved;
  Value::Object members = *resolved.object();
  Value& directory = std::ranges::find(members, "directory", &Value::Object::value_type::first)->second;
  directory = std::filesystem::proximate(*directory.text(), folder.empty() ? "." : folder).string();
  return members;
}

}  // namespace varbench

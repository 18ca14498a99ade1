#include <algorithm>

#include "varbench/core/embedded.hpp"
#include "varbench/core/text/files.hpp"
#include "varbench/core/text/json.hpp"
#include "varbench/suites/results.hpp"
#include "varbench/suites/suite.hpp"

namespace varbench {
namespace {

bool names_a_format(std::string_view text) {
  return text.find(json_text(report_format)) != std::string_view::npos ||
         text.find(json_text(baseline_format)) != std::string_view::npos;
}

/// Reports may be larger than suite files, and are known by how they start.
bool is_large_report(const std::filesystem::path& path) {
  if (std::error_code error; file_size(path, error) <= max_suite_bytes || error) return false;
  return names_a_format(file_start(path, 64));
}

Value read_suite_or_report(const std::string& path) {
  const bool is_large = is_large_report(path);
  const std::string text = read_file(path, is_large ? max_report_bytes : max_suite_bytes);
  return at_place(path, [&] {
    if (is_large) return parse_streaming(text, "cells", [](const Value&) {});
    return names_a_format(text) ? parse_value(text) : parse_value(text, max_suite_values);
  });
}

void collect_named_files(const Value& value, std::string_view key, const std::filesystem::path& folder,
                         std::vector<std::filesystem::path>& files) {
  if (const Value::Object* members = value.object()) {
    for (const auto& [name, member] : *members) collect_named_files(member, name, folder, files);
  } else if (const Value::List* items = value.list()) {
    for (const Value& item : *items) collect_named_files(item, key, folder, files);
  } else if (const std::string* text = value.text(); text != nullptr && key == "path") {
    std::ranges::move(matching_files(folder / *text), std::back_inserter(files));
  } else if (text != nullptr) {
    // Under most keys a bare word, such as `sobol` or `pi`, is a name that a file has only by chance.
    const bool may_be_path = text->find_first_of("./") != std::string::npos || key == "vector" ||
                             key == "matrices" || key == "command";
    if (std::error_code none; may_be_path && is_regular_file(folder / *text, none))
      files.push_back(folder / *text);
  }
}

}  // namespace

std::vector<std::string> built_in_suite_names() {
  std::vector<std::string> names;
  for (const EmbeddedFile& file : built_in_suite_files())
    names.push_back(std::filesystem::path(file.name).stem());
  return names;
}

SuiteSource read_suite(const std::string& name_or_path) {
  for (const EmbeddedFile& file : built_in_suite_files()) {
    if (file.name == name_or_path + ".json")
      return {.name = name_or_path, .value = parse_value(file.contents), .built_in = name_or_path};
  }
  const std::filesystem::path path = name_or_path;
  if (std::error_code ignored; !path.has_extension() && !path.has_parent_path() && !exists(path, ignored)) {
    throw InputError("{} (no file has that name either)",
                     unknown_name("suite", name_or_path, built_in_suite_names()).what());
  }
  Value value = read_suite_or_report(name_or_path);
  // A report or a baseline stands for the suite that it holds.
  const bool is_copy = names_a_format(json_text(value["format"]));
  if (is_copy) {
    if (!is_suite(value["suite"])) {
      throw InputError(
          "{}: this holds another program's results, and no suite to run; give a suite file, or run that "
          "program again and 'varbench analyze' its table",
          name_or_path);
    }
    value = Value(value["suite"]);
  }
  SuiteSource source{name_or_path, std::move(value), is_copy ? home_folder_of(path) : path.parent_path()};
  source.may_run_commands = !is_copy;
  // A pipe, or a name such as /dev/stdin, will not lead to this suite again.
  const std::filesystem::path file = weakly_canonical(absolute(path).parent_path()) / path.filename();
  if (is_regular_file(path) && !file.string().starts_with("/proc/") && file != "/dev/stdin")
    source.file = file;
  return source;
}

std::vector<std::filesystem::path> files_of_suite(const SuiteSource& source) {
  const std::string* directory = source.value["directory"].text();
  const std::filesystem::path folder = source.folder / (directory != nullptr ? *directory : ".");
  std::vector<std::filesystem::path> files;
  if (source.file) files.emplace_back(*source.file);
  collect_named_files(source.value, "", absolute(folder).lexically_normal(), files);
  return files;
}

}  // namespace varbench

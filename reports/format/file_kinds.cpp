#include "varbench/reports/format/file_kinds.hpp"

#include <algorithm>

#include "varbench/core/error.hpp"
#include "varbench/core/text/files.hpp"
#include "varbench/core/text/json.hpp"
#include "varbench/suites/results.hpp"

namespace varbench {
namespace {

using std::filesystem::path;
using namespace std::string_view_literals;

constexpr std::size_t header_bytes = 4096;
/// A PDF names its maker near its end. No figure of ours is as large as this.
constexpr std::size_t most_figure_bytes = 16 << 20;

bool holds_all(std::string_view text, std::initializer_list<std::string_view> parts) {
  return std::ranges::all_of(parts, [&](auto part) { return text.find(part) != std::string_view::npos; });
}

/// We write the format first. A file that a tool has laid out anew takes a full reading.
bool has_json_format(const path& file, std::string_view format) try {
  const std::string start = file_start(file, header_bytes);
  if (start.starts_with(fmt::format(R"({{"format":"{}",)", format))) return true;
  if (!holds_all(start, {"{"})) return false;
  const std::string text = read_file(file, max_report_bytes);
  return holds_all(text, {format}) &&
         parse_streaming(text, "cells", [](const Value&) {})["format"] == std::string(format);
} catch (const InputError&) {
  return false;
}

bool is_our_junit(const path& file) {
  const std::string start = file_start(file, header_bytes);
  return start.starts_with("<?xml") && holds_all(start, {"?>\n<testsuites name=\"varbench\" tests="});
}

bool is_our_page(const path& file) {
  return holds_all(file_start(file, header_bytes), {"content=\"default-src 'none';", "<title>varbench: "});
}

bool is_our_figure(const path& file) {
  const std::string start = file_start(file, header_bytes);
  if (start.starts_with("%PDF"))
    return holds_all(file_start(file, most_figure_bytes), {"/Creator (varbench plot)"});
  return holds_all(start, {"<dc:title>varbench plot<"}) || holds_all(start, {"Software\0varbench plot"sv});
}

bool is_our_picture(const path& file) {
  return holds_all(file_start(file, header_bytes), {"Software\0varbench render"sv});
}

}  // namespace

const FileKind report_file{"report", [](const path& file) { return has_json_format(file, report_format); }};
const FileKind estimates_file{"table of estimates", [](const path& file) {
                                return file_start(file, header_bytes).starts_with(estimates_header);
                              }};
const FileKind baseline_file{"baseline",
                             [](const path& file) { return has_json_format(file, baseline_format); }};
const FileKind journal_file{
    "journal", [](const path& file) {
      return file_start(file, header_bytes).starts_with(R"({"format":"varbench-journal",)");
    }};
const FileKind junit_file{"JUnit file", is_our_junit};
const FileKind markdown_file{"Markdown summary", [](const path& file) {
                               return file_start(file, header_bytes).starts_with("## varbench check\n\n**");
                             }};
const FileKind page_file{"page", is_our_page};
const FileKind figure_file{"figure", is_our_figure};
const FileKind picture_file{"picture", is_our_picture};
const FileKind render_record_file{"record of a render",
                                  [](const path& file) { return has_json_format(file, "varbench-render"); }};

}  // namespace varbench

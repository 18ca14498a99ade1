#include "varbench/suites/sources/tables/json_records.hpp"

#include <algorithm>

#include <fmt/ranges.h>

#include "varbench/core/error.hpp"
#include "varbench/core/text/json.hpp"
#include "varbench/suites/sources/tables/estimate_table.hpp"

namespace varbench {
namespace {

/// The title of a CSV file may start with a bracket too, but not with `{"` or `[{`.
bool starts_as_json(std::string_view text) {
  std::string start(visible_part(text).substr(0, 256));
  std::erase_if(start, [](unsigned char letter) { return letter <= ' '; });
  const bool is_commented = start.starts_with('/') && start.find("{\"") != std::string::npos;
  return is_commented || start.starts_with("{\"") || start.starts_with("[{") || start.starts_with("[[");
}

bool is_list_of_records(const Value& value) {
  return value.list() != nullptr && !value.list()->empty() &&
         std::ranges::all_of(*value.list(), [](const Value& item) { return item.object() != nullptr; });
}

/// JSON Lines become a list, in which each record keeps its line. Other text stays as it is.
std::string with_lines_listed(std::string_view text) {
  std::string list = "[";
  std::size_t records = 0;
  for (std::string_view rest = text; !rest.empty(); list += '\n') {
    const std::string_view line = visible_part(take_line(rest));
    if (line.empty()) continue;
    if (!line.starts_with('{') || !line.ends_with('}')) return std::string(text);
    list.append(line).append(",");
    ++records;
  }
  return records > 1 ? list + "]" : std::string(text);
}

const Value::List& records_in(const Value& whole) {
  if (is_list_of_records(whole)) return *whole.list();
  std::vector<std::string> keys;
  for (std::size_t i = 0; whole.object() != nullptr && i < whole.object()->size(); ++i) {
    if (const auto& [key, value] = (*whole.object())[i]; is_list_of_records(value)) keys.push_back(key);
  }
  if (keys.size() == 1) return *whole[keys.front()].list();
  if (keys.empty()) {
    throw InputError(
        R"(the JSON has no list of records; write it as [{{"samples": 1024, "estimate": 3.14}}, ...])");
  }
  throw InputError("both '{}' and '{}' are lists of records; keep one", shown_field(keys[0]),
                   shown_field(keys[1]));
}

/// On one line, so that rows can be counted as records.
std::string quoted_on_one_line(std::string_view text) {
  std::string field = "\"";
  for (const char letter : text)
    field.append(letter == '"' ? 2 : 1, letter == '\n' || letter == '\r' ? ' ' : letter);
  return field + '"';
}

/// Puts each value under its key, and adds the keys that are new. An inner object's are `outer.inner`.
void place_fields(const Value::Object& record, const std::string& prefix, std::vector<std::string>& keys,
                  std::vector<std::string>& row) {
  for (const auto& [name, value] : record) {
    if (value.object() != nullptr) {
      place_fields(*value.object(), prefix + name + ".", keys, row);
      continue;
    }
    const std::string key = quoted_on_one_line(prefix + name);
    const std::size_t position = std::ranges::find(keys, key) - keys.begin();
    if (position == max_object_keys)
      throw InputError("the records have over {} keys, which is the limit; remove some", max_object_keys);
    if (position == keys.size()) keys.push_back(key);
    row.resize(keys.size());
    if (!value.is_null())
      row[position] = quoted_on_one_line(value.text() != nullptr ? *value.text() : json_text(value));
  }
}

}  // namespace

std::optional<std::string> json_records_as_csv(std::string_view text) {
  if (!starts_as_json(text)) return {};
  const Value whole = parse_value(with_lines_listed(text), max_table_lines);
  const Value::List& records = records_in(whole);
  std::vector<std::string> keys, row;
  for (const Value& record : records) place_fields(*record.object(), "", keys, row);
  std::string csv = fmt::format("{}\n", fmt::join(keys, ","));
  for (const Value& record : records) {
    row.assign(keys.size(), "");
    place_fields(*record.object(), "", keys, row);
    csv += fmt::format("{}\n", fmt::join(row, ","));
    if (csv.size() > max_table_bytes) throw InputError("the records are too large as a table; split them");
  }
  return csv;
}

}  // namespace varbench

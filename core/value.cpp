#include "varbench/core/value.hpp"

#include <fmt/ranges.h>

namespace varbench {

// Out of line, as a recursive variant's members are costly to compile in every file.
Value::Value(List list) : data_(std::move(list)) {}
Value::Value(Object object) : data_(std::move(object)) {}
Value::Value(const Value&) = default;
Value::Value(Value&&) noexcept = default;
Value& Value::operator=(const Value&) = default;
Value& Value::operator=(Value&&) noexcept = default;
Value::~Value() = default;
bool Value::operator==(const Value& other) const { return data_ == other.data_; }

const Value& Value::operator[](std::string_view key) const {
  static const Value missing;
  if (const Object* members = object()) {
    for (const auto& [name, member] : *members) {
      if (name == key) return member;
    }
  }
  return missing;
}

std::string to_text(const Value& value) {
  if (value.is_null()) return "null";
  if (const bool* flag = value.flag()) return fmt::to_string(*flag);
  if (const double* number = value.number()) return fmt::format("{}", *number);
  if (const std::string* text = value.text()) return *text;
  std::vector<std::string> parts;
  if (const Value::List* list = value.list()) {
    for (const Value& item : *list) parts.push_back(to_text(item));
    return fmt::format("[{}]", fmt::join(parts, ","));
  }
  for (const auto& [name, member] : *value.object()) parts.push_back(name + "=" + to_text(member));
  return fmt::format("{{{}}}", fmt::join(parts, ","));
}

}  // namespace varbench

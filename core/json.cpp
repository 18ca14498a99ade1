#include "varbench/core/json.hpp"

#include <cmath>

#include <nlohmann/json.hpp>

#include "varbench/core/error.hpp"

namespace varbench {

Value parse_value(std::string_view text) {
  try {
    return to_value(Json::parse(text, nullptr, true, true));
  } catch (const Json::exception& error) {
    throw InputError("{}", error.what());
  }
}

Value to_value(const Json& json) {
  if (json.is_boolean()) return json.get<bool>();
  if (json.is_number()) return json.get<double>();
  if (json.is_string()) return json.get<std::string>();
  if (json.is_array()) {
    Value::List list;
    for (const Json& item : json) list.push_back(to_value(item));
    return list;
  }
  if (json.is_object()) {
    Value::Object object;
    for (const auto& [key, member] : json.items()) object.emplace_back(key, to_value(member));
    return object;
  }
  return {};
}

Json as_json(const Value& value) {
  if (const bool* flag = value.flag()) return *flag;
  if (const std::string* text = value.text()) return *text;
  if (const double* number = value.number()) {
    const bool whole = *number == std::floor(*number) && std::abs(*number) <= 0x1p53;
    return whole ? Json(static_cast<std::int64_t>(*number)) : Json(*number);
  }
  if (const Value::List* list = value.list()) {
    Json array = Json::array();
    for (const Value& item : *list) array.push_back(as_json(item));
    return array;
  }
  if (const Value::Object* members = value.object()) {
    Json object = Json::object();
    for (const auto& [key, member] : *members) object[key] = as_json(member);
    return object;
  }
  return nullptr;
}

}  // namespace varbench

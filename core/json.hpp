#pragma once

#include <string_view>

#include <nlohmann/json_fwd.hpp>

#include "varbench/core/value.hpp"

namespace varbench {

using Json = nlohmann::ordered_json;

inline constexpr int max_nesting_depth = 32;

/// Reads JSON as people write it: with comments, trailing commas or a byte-order mark. An InputError gives
/// the line and column of a mistake, or names a key that stands twice.
Value parse_value(std::string_view text);

Value to_value(const Json& json);

/// Whole numbers become JSON integers.
Json as_json(const Value& value);

}  // namespace varbench

#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace varbench {

/// Rewrites JSON records as CSV, with a header and then a line for each. They may be a list, the one list of
/// records in an object, or one a line. Empty if the text is no JSON.
std::optional<std::string> json_records_as_csv(std::string_view text);

}  // namespace varbench

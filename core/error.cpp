#include "varbench/core/error.hpp"

#include <algorithm>
#include <cctype>
#include <numeric>

#include <fmt/ranges.h>

namespace varbench {
namespace {

std::size_t edit_distance(std::string_view from, std::string_view to) {
  const auto same = [](unsigned char a, unsigned char b) { return std::tolower(a) == std::tolower(b); };
  std::vector<std::size_t> row(to.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : from) {
    std::size_t diagonal = row[0]++;
    for (std::size_t j = 1; j < row.size(); ++j) {
      const std::size_t replaced = diagonal + (same(letter, to[j - 1]) ? 0 : 1);
      diagonal = std::exchange(row[j], std::min({replaced, row[j] + 1, row[j - 1] + 1}));
    }
  }
  return row.back();
}

}  // namespace

InputError unknown_name(std::string_view kind, std::string_view name, const std::vector<std::string>& valid) {
  constexpr std::size_t longest_shown = 80;
  name = name.substr(0, longest_shown);
  if (valid.empty())
    return InputError("unknown {} '{}'; there is none to choose from, so remove it", kind, name);
  const auto distance = [&](const std::string& candidate) { return edit_distance(name, candidate); };
  const std::string& nearest = *std::ranges::min_element(valid, {}, distance);
  if (distance(nearest) <= std::max<std::size_t>(2, name.size() / 3)) {
    return InputError("unknown {} '{}'; did you mean '{}'?", kind, name, nearest);
  }
  return InputError("unknown {} '{}'; choose from {}", kind, name, fmt::join(valid, ", "));
}

}  // namespace varbench

#pragma once

#include <stdexcept>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <fmt/format.h>

namespace varbench {

class Error : public std::runtime_error {
 public:
  template <class... Args>
  explicit Error(fmt::format_string<Args...> format, Args&&... args)
      : std::runtime_error(fmt::format(format, std::forward<Args>(args)...)) {}
};

/// Bad usage or input, which is exit status 2. The message names the place and the remedy.
struct InputError : Error {
  using Error::Error;
};

/// A combination that makes no sense. The cell is listed under `skipped`, with this reason.
struct NotApplicable : Error {
  using Error::Error;
};

/// A NaN or infinite contribution, which fails the cell. The message names the point.
struct NonFinite : Error {
  using Error::Error;
};

/// Runs `action`, and puts `place` in front of the message of any InputError.
template <class Action>
decltype(auto) at_place(std::string_view place, Action&& action) {
  try {
    return std::forward<Action>(action)();
  } catch (const InputError& error) {
    throw InputError("{}: {}", place, error.what());
  }
}

/// Says that `name` is no known `kind`, with the nearest valid name, or all of them if none is near.
InputError unknown_name(std::string_view kind, std::string_view name, const std::vector<std::string>& valid);

}  // namespace varbench

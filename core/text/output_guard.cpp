#include "varbench/core/text/output_guard.hpp"

#include "varbench/core/error.hpp"
#include "varbench/core/text/files.hpp"

namespace varbench {

void OutputGuard::writes(std::string_view option, const std::filesystem::path& output, const FileKind& kind) {
  if (const std::string reason = objection(option, output, kind); !reason.empty())
    throw InputError("{}", reason);
  check_writable(output);
  const std::optional<int> descriptor = descriptor_of(output);
  // Any number of outputs may go to a device such as /dev/null.
  if (!descriptor && is_stream(output)) return;
  const std::filesystem::path place =
      descriptor ? fmt::format("/dev/fd/{}", *descriptor) : final_target(output).string();
  for (const auto& [other, other_place] : outputs_) {
    // Stdout and stderr may well share a log, but a file that is replaced takes all that went into it.
    std::error_code missing;
    const bool both_open = descriptor && descriptor_of(other_place);
    if (place != other_place && (both_open || !equivalent(place, other_place, missing))) continue;
    throw InputError("{} and {} are both '{}'; give {} a file of its own", other, option, output.string(),
                     option);
  }
  outputs_.emplace_back(option, place);
}

void OutputGuard::save(std::string_view option, const std::filesystem::path& output, const FileKind& kind,
                       std::string_view contents) const {
  if (const std::string reason = objection(option, output, kind); !reason.empty())
    throw InputError("{}", reason);
  write_file(output, contents);
}

std::string OutputGuard::objection(std::string_view option, const std::filesystem::path& output,
                                   const FileKind& kind) const {
  std::error_code missing;
  if (is_stream(output) || !is_regular_file(output, missing)) return "";
  for (const std::filesystem::path& input : inputs_) {
    if (!equivalent(output, input, missing)) continue;
    return fmt::format("the {} would replace '{}', which is an input; change {}", kind.name, input.string(),
                       option);
  }
  if (force_ || is_empty(output, missing) || kind.is_ours(output)) return "";
  return fmt::format("'{}' exists, and is no {} that varbench wrote; change {}, or add --force to replace it",
                     output.string(), kind.name, option);
}

}  // namespace varbench

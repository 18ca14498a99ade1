#include "varbench/suites/sources/programs/program_command.hpp"

#include <algorithm>
#include <optional>

#include <boost/algorithm/string/replace.hpp>

#include "varbench/core/options.hpp"
#include "varbench/core/process/child_process.hpp"
#include "varbench/core/text/json.hpp"
#include "varbench/core/text/shell_word.hpp"
#include "varbench/suites/replicate_source.hpp"

namespace varbench {
namespace {

constexpr std::size_t printed_bytes_shown = 600;

std::string_view without_blank_end(std::string_view text) {
  return text.substr(0, text.find_last_not_of(" \t\r\n") + 1);
}

/// The end of an output on one line, from the start of a character.
std::string end_of_output(std::string_view name, std::string_view text) {
  text = without_blank_end(text);
  if (text.empty()) return "";
  const bool is_cut = text.size() > printed_bytes_shown;
  while (text.size() > printed_bytes_shown || (!text.empty() && (text.front() & 0xc0) == 0x80))
    text.remove_prefix(1);
  std::string line = fmt::format("Its {} {}{}", name, is_cut ? "ends: ..." : "is: ", text);
  std::erase(line, '\r');
  return boost::replace_all_copy(line, "\n", " | ");
}

/// Some programs, such as Blender, print their errors on stdout.
std::string printed_by(const FinishedChild& child) {
  const std::string out = end_of_output("stdout", child.out);
  const std::string err = end_of_output("stderr", child.err);
  return out + (out.empty() || err.empty() ? "" : " || ") + err;
}

/// A JSON object with the fields of a table's row.
Estimate stated_estimate(std::string_view line) {
  const Options record("the record", {{"estimate", ""}, {"cost", ""}, {"stderr", ""}, {"degrees", ""}},
                       *parse_value(line).object());
  const auto given = [&](const char* key) {
    return record.has(key) ? std::optional(record.number(key)) : std::nullopt;
  };
  const Estimate estimate{.value = record.number("estimate"),
                          .cost = given("cost"),
                          .standard_error = given("stderr"),
                          .degrees = given("degrees")};
  check_statements(estimate);
  return estimate;
}

std::unique_ptr<Image> last_line_of(std::string_view out, Estimate& stated) {
  const bool is_cut = out.size() >= kept_output_bytes;
  out = without_blank_end(out);
  const std::size_t start = out.find_last_of("\r\n") + 1;
  if (start == 0 && is_cut)
    throw InputError("it is over {} MiB long; write a file to {{output}}", kept_output_bytes >> 20);
  const std::string_view line = out.substr(start);
  if (!line.starts_with('{')) return image_of_text(line);
  stated = stated_estimate(line);
  return image_of_values(checked_shape(1, 1, 1), {stated.value});
}

std::unique_ptr<Image> only_file_in(const std::filesystem::path& folder, const std::string& layer) {
  std::vector<std::filesystem::path> files;
  for (const auto& entry : std::filesystem::recursive_directory_iterator(folder)) {
    if (!entry.is_directory()) files.push_back(entry);
  }
  if (files.empty()) throw InputError("no file appeared; write the result there");
  std::ranges::sort(files);
  if (files.size() > 1) {
    throw InputError("{} files appeared, such as '{}' and '{}'; write only the result there", files.size(),
                     files[0].filename().string(), files[1].filename().string());
  }
  return open_image(files.front(), {layer});
}

}  // namespace

std::unique_ptr<Image> ExactOutput::open(const ImageShape& shape) const {
  if (!*this) return nullptr;
  std::unique_ptr<Image> image;
  if (!file.empty()) {
    image = at_place(file.string(), [&] { return open_image(file, {.name = layer, .unless_alone = true}); });
  } else {
    image = image_of_values(
        numbers.size() == 1 && !shape.is_list() ? shape : checked_shape(numbers.size(), 1, 1), numbers);
  }
  image->origin = file.empty() ? "`exact`" : fmt::format("the reference '{}'", file.filename().string());
  return image;
}

bool Program::mentions(std::string_view placeholder) const {
  return std::ranges::any_of(
      command, [&](const std::string& word) { return word.find(placeholder) != std::string::npos; });
}

ProgramOutput run_program(const Program& program, std::uint32_t seed, std::uint64_t samples) {
  std::optional<OutputFolder> scratch;
  if (program.mentions("{output}")) scratch.emplace();
  std::vector<std::string> words = program.command;
  std::string command;
  for (std::string& word : words) {
    boost::replace_all(word, "{seed}", std::to_string(seed));
    boost::replace_all(word, "{samples}", std::to_string(samples));
    if (scratch) boost::replace_all(word, "{output}", (scratch->path / "output").string());
    command += (command.empty() ? "" : " ") + escape_shell(word);
  }
  const FinishedChild child = run_to_end({words, program.folder}, program.timeout_seconds);
  ProgramOutput output{
      .seconds = child.cpu_seconds, .wall_seconds = child.wall_seconds, .printed = printed_by(child)};
  const auto failure = [&](const std::string& cause) {
    return CellFailure({program_failed_code, fmt::format("{} was `{}`", cause, command), output.printed});
  };
  if (!child.failure.empty()) throw failure(fmt::format("the program {}. It", child.failure));
  try {
    output.image =
        scratch ? only_file_in(scratch->path, program.layer) : last_line_of(child.out, output.stated);
  } catch (const InputError& error) {
    throw failure(fmt::format("{}: {}. The program", scratch ? "at {output}" : "on the last line of stdout",
                              error.what()));
  }
  output.image->origin = fmt::format("the output of `{}`", command);
  return output;
}

std::uint32_t ProgramSeeds::seed_of(std::uint64_t samples, std::uint64_t replicate) {
  std::size_t range = key_.child("range").child(samples).bits() % owners_.size();
  while (owners_[range] != 0 && owners_[range] != samples) range = (range + 1) % owners_.size();
  owners_[range] = samples;
  // A keyed bijection of the numbers below 2^31: each step can be undone.
  std::uint64_t number = range * (last_replicate + 1) + replicate;
  for (int round = 0; round < 4; ++round) {
    const std::uint64_t bits = key_.child(round).bits();
    number = (number + bits) * (bits >> 32 | 1) & 0x7fff'ffff;
    number ^= number >> 16;
  }
  return static_cast<std::uint32_t>(number);
}

}  // namespace varbench

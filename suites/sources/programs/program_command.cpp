#include "varbench/suites/sources/programs/program_command.hpp"

#include <algorithm>
#include <array>
#include <optional>

#include <fmt/ranges.h>

#include "varbench/core/error.hpp"
#include "varbench/core/process/child_process.hpp"
#include "varbench/core/process/scratch_folder.hpp"
#include "varbench/core/text/shell_word.hpp"

namespace varbench {
namespace {

constexpr std::size_t printed_bytes_shown = 600;

using Placeholders = std::array<std::pair<std::string_view, std::string>, 3>;

/// Other braces stay as they are, and so does whatever was filled in.
std::string filled_in(std::string_view word, const Placeholders& placeholders) {
  std::string filled;
  while (!word.empty()) {
    const auto* found =
        std::ranges::find_if(placeholders, [&](const auto& one) { return word.starts_with(one.first); });
    const bool is_plain = found == placeholders.end();
    filled += is_plain ? word.substr(0, 1) : found->second;
    word.remove_prefix(is_plain ? 1 : found->first.size());
  }
  return filled;
}

std::string_view without_blank_end(std::string_view text) {
  return text.substr(0, text.find_last_not_of(" \t\r\n") + 1);
}

std::string command_text(std::vector<std::string> words) {
  for (std::string& word : words) word = escape_shell(word);
  return fmt::format("`{}`", fmt::join(words, " "));
}

/// The end of an output on one line, from the start of a character.
std::string end_of_output(std::string_view name, std::string_view text) {
  text = without_blank_end(text);
  if (text.empty()) return "";
  std::string line = fmt::format("Its {} {}", name, text.size() > printed_bytes_shown ? "ends: ..." : "is: ");
  if (text.size() > printed_bytes_shown) {
    text.remove_prefix(text.size() - printed_bytes_shown);
    while (!text.empty() && (text.front() & 0xc0) == 0x80) text.remove_prefix(1);
  }
  for (const char letter : text) {
    if (letter != '\r') letter == '\n' ? line += " | " : line += letter;
  }
  return line;
}

/// Some programs, such as Blender, print their errors on stdout.
std::string printed_by(const FinishedChild& child) {
  const std::string out = end_of_output("stdout", child.out);
  const std::string err = end_of_output("stderr", child.err);
  return out + (out.empty() || err.empty() ? "" : " || ") + err;
}

std::unique_ptr<Image> last_line_of(std::string_view out) {
  const bool is_cut = out.size() >= kept_output_bytes;
  out = without_blank_end(out);
  const std::size_t start = out.find_last_of("\r\n") + 1;
  if (start == 0 && is_cut)
    throw InputError("it is over {} MiB long; write a file to {{output}}", kept_output_bytes >> 20);
  return image_of_text(out.substr(start));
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

/// A keyed bijection of the numbers below 2^31: each step can be undone.
std::uint32_t shuffled_seed(Key key, std::uint32_t number) {
  constexpr std::uint32_t mask = 0x7fff'ffff;
  for (int round = 0; round < 4; ++round) {
    const std::uint64_t bits = key.child(round).bits();
    number =
        ((number + static_cast<std::uint32_t>(bits)) * static_cast<std::uint32_t>(bits >> 32 | 1)) & mask;
    number ^= number >> 16;
  }
  return number;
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
  std::optional<ScratchFolder> scratch;
  if (program.mentions("{output}")) scratch.emplace();
  const Placeholders placeholders{{{"{seed}", std::to_string(seed)},
                                   {"{samples}", std::to_string(samples)},
                                   {"{output}", scratch ? (*scratch / "output").string() : ""}}};
  std::vector<std::string> words = program.command;
  for (std::string& word : words) word = filled_in(word, placeholders);
  const FinishedChild child =
      run_to_end({words, program.folder, scratch ? scratch->path() : ""}, program.timeout_seconds);
  const std::string command = command_text(words);
  ProgramOutput output{.cpu_seconds = child.cpu_seconds, .printed = printed_by(child)};
  if (!child.failure.empty())
    throw ProgramFailure(fmt::format("the program {}. It was {}", child.failure, command), output.printed);
  try {
    output.image = scratch ? only_file_in(scratch->path(), program.layer) : last_line_of(child.out);
  } catch (const InputError& error) {
    throw ProgramFailure(
        fmt::format("{}: {}. The program was {}", scratch ? "at {output}" : "on the last line of stdout",
                    error.what(), command),
        output.printed);
  }
  output.image->origin = "the output of " + command;
  return output;
}

std::function<std::uint32_t(std::uint64_t)> ProgramSeeds::of_size(std::uint64_t samples) {
  std::size_t range = key_.child("range").child(samples).bits() % owners_.size();
  while (owners_[range] != 0 && owners_[range] != samples) range = (range + 1) % owners_.size();
  owners_[range] = samples;
  return [key = key_, range](std::uint64_t replicate) {
    return shuffled_seed(key, static_cast<std::uint32_t>(range << 23 | replicate));
  };
}

}  // namespace varbench

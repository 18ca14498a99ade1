#include "varbench/suites/sources/programs/program_command.hpp"

#include <algorithm>
#include <array>
#include <optional>

#include "varbench/core/error.hpp"
#include "varbench/core/process/child_process.hpp"
#include "varbench/core/process/scratch_folder.hpp"
#include "varbench/core/text/shell_word.hpp"

namespace varbench {
namespace {

constexpr std::size_t stderr_bytes_shown = 600;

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

/// The command and the end of its stderr, on one line.
std::string account_of_run(const std::vector<std::string>& words, std::string_view err) {
  std::string account;
  for (const std::string& word : words) account += (account.empty() ? "`" : " ") + escape_shell(word);
  err = without_blank_end(err);
  if (err.empty()) return account + "`";
  account += err.size() > stderr_bytes_shown ? "`, whose stderr ends: ..." : "`, whose stderr is: ";
  for (const char letter : err.substr(err.size() - std::min(err.size(), stderr_bytes_shown))) {
    if (letter != '\r') letter == '\n' ? account += " | " : account += letter;
  }
  return account;
}

std::unique_ptr<Image> last_line_of(std::string_view out) {
  const bool is_cut = out.size() >= kept_output_bytes;
  out = without_blank_end(out);
  const std::size_t start = out.find_last_of("\r\n") + 1;
  if (start == 0 && is_cut)
    throw InputError("it is over {} MiB long; write a file to {{output}}", kept_output_bytes >> 20);
  return image_of_text(out.substr(start));
}

std::unique_ptr<Image> only_file_in(const std::filesystem::path& folder) {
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
  return open_image(files.front());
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
    image = at_place(file.string(), [&] { return open_image(file); });
  } else {
    image = image_of_values(
        numbers.size() == 1 && !shape.is_list() ? shape : checked_shape(numbers.size(), 1, 1), numbers);
  }
  image->origin = file.empty() ? "`exact`" : fmt::format("the reference '{}'", file.string());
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
  const FinishedChild child = run_to_end(words, program.folder, program.timeout_seconds);
  const std::string account = account_of_run(words, child.err);
  if (!child.failure.empty()) throw Error("the program {}. It was {}", child.failure, account);
  try {
    ProgramOutput output{scratch ? only_file_in(scratch->path()) : last_line_of(child.out),
                         child.cpu_seconds};
    output.image->origin = "the output of " + account;
    return output;
  } catch (const InputError& error) {
    throw Error("{}: {}. The program was {}", scratch ? "at {output}" : "on the last line of stdout",
                error.what(), account);
  }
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

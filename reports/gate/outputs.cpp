#include "varbench/reports/gate/outputs.hpp"

#include <array>
#include <span>
#include <utility>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "varbench/core/text/counted.hpp"
#include "varbench/core/text/escape.hpp"

namespace varbench {
namespace {

constexpr std::size_t most_passing_cells_listed = 25;
constexpr std::size_t most_regressions_in_markdown = 50;

enum class Outcome { regressed, improved, added, value_only, unjudged, unchanged };

struct OutcomeNames {
  Outcome outcome;
  std::string_view heading;
  std::string_view counted;
};

constexpr std::array<OutcomeNames, 5> listed_outcomes = {
    {{Outcome::regressed, "Regressions", "regressed"},
     {Outcome::improved, "Improvements", "improved"},
     {Outcome::added, "New cells", "new"},
     {Outcome::value_only, "Judged by the value alone", "judged by the value alone"},
     {Outcome::unjudged, "Not judged", "not judged"}}};

Outcome outcome_of(const CellComparison& cell) {
  if (cell.regressed()) return Outcome::regressed;
  if (cell.changes.empty() && cell.unjudged.empty()) return Outcome::unchanged;
  if (cell.changes.empty()) return cell.value_judged ? Outcome::value_only : Outcome::unjudged;
  return cell.changes.front().aspect == Aspect::added ? Outcome::added : Outcome::improved;
}

std::vector<const CellComparison*> cells_with(const Comparison& comparison, Outcome outcome) {
  std::vector<const CellComparison*> cells;
  for (const CellComparison& cell : comparison.cells) {
    if (outcome_of(cell) == outcome) cells.push_back(&cell);
  }
  return cells;
}

/// Among a cell's regressions, a gain is marked as one.
std::string change_text(const CellComparison& cell, const Change& change) {
  const bool is_gain = !change.worse && change.aspect != Aspect::added;
  return is_gain && cell.regressed() ? "better: " + change.message : change.message;
}

std::string findings_of(const CellComparison& cell) {
  if (cell.changes.empty())
    return (outcome_of(cell) == Outcome::value_only ? "the variance is " : "") + cell.unjudged;
  std::vector<std::string> messages(cell.changes.size());
  std::ranges::transform(cell.changes, messages.begin(),
                         [&](const Change& change) { return change_text(cell, change); });
  return fmt::format("{}", fmt::join(messages, "; "));
}

/// The shell command that checks this cell alone; empty unless it regressed and is still there.
std::string rerun_command(const CellComparison& cell, std::string_view rerun) {
  if (!cell.regressed() || cell.changes.front().aspect == Aspect::missing) return "";
  // No terminal would pass on a control character, but a wildcard matches it.
  const std::string glob =
      with_unprintables_replaced(cell.id, [](unsigned char) { return std::string("*"); });
  return escape_terminal(
      fmt::format("{} --filter{}{}", rerun, glob.starts_with('-') ? '=' : ' ', escape_shell(glob)));
}

/// Whether the comparison fails for that reason alone.
bool judged_nothing(const Comparison& comparison) {
  return !comparison.passed() && std::ranges::none_of(comparison.cells, &CellComparison::regressed);
}

std::string headline_of(const Comparison& comparison) {
  std::string text = fmt::format("{}: {}", comparison.passed() ? "Passed" : "Failed",
                                 counted(comparison.cells.size(), "cell"));
  for (const OutcomeNames& names : listed_outcomes) {
    const std::size_t count = cells_with(comparison, names.outcome).size();
    if (count > 0 || names.outcome == Outcome::regressed)
      text += fmt::format(", {} {}", count, names.counted);
  }
  return judged_nothing(comparison) ? text + "; nothing could be judged" : text;
}

/// Says how small a rise in variance or a new bias would have shown; empty if no cell has either test.
std::string sensitivity_of(std::span<const CellComparison> cells) {
  const auto median = [&](std::optional<double> CellComparison::* field) -> std::optional<double> {
    std::vector<double> values;
    for (const CellComparison& cell : cells) {
      if (cell.*field) values.push_back(*(cell.*field));
    }
    std::ranges::sort(values);
    return values.empty() ? std::nullopt : std::optional(values[values.size() / 2]);
  };
  std::vector<std::string> parts;
  if (const auto rise = median(&CellComparison::visible_rise)) {
    parts.push_back(fmt::format("a rise in variance of {:.0f}%", 100 * *rise));
  }
  if (const auto bias = median(&CellComparison::visible_bias)) {
    parts.push_back(fmt::format("a new relative bias of {:.1e}", *bias));
  }
  if (parts.empty()) return "";
  return fmt::format("The smallest change that could be seen in {} cell: {}.",
                     cells.size() == 1 ? "this" : "the median", fmt::join(parts, ", or "));
}

/// Calls `heading(text)`, `row(cell)` and `more(text)` for each group of cells that is worth a mention.
void for_each_group(const Comparison& comparison, std::size_t most_regressions, const auto& heading,
                    const auto& row, const auto& more) {
  for (const OutcomeNames& names : listed_outcomes) {
    const auto cells = cells_with(comparison, names.outcome);
    if (cells.empty()) continue;
    const std::size_t listed = std::min(
        cells.size(), names.outcome == Outcome::regressed ? most_regressions : most_passing_cells_listed);
    heading(names.heading);
    for (std::size_t i = 0; i < listed; ++i) row(*cells[i]);
    more(listed < cells.size() ? fmt::format("and {} more, which --junit lists", cells.size() - listed) : "");
  }
}

std::string junit_case(const CellComparison& cell, std::string_view rerun) {
  const std::string findings = escape_xml(findings_of(cell));
  std::string body;
  if (cell.regressed()) {
    const Change& first = *std::ranges::find_if(cell.changes, &Change::worse);
    const std::string printed = first.printed.empty() ? "" : escape_xml(first.printed) + "\n";
    body = fmt::format("<failure type=\"{}\" message=\"{}\">{}\n{}{}</failure>", aspect_name(first.aspect),
                       findings, findings, printed, escape_xml(rerun_command(cell, rerun)));
  } else if (outcome_of(cell) == Outcome::unjudged) {
    body = fmt::format(R"(<skipped message="{}"/>)", findings);
  } else {
    body = fmt::format("<system-out>{}{}{}</system-out>", findings, findings.empty() ? "" : "\n",
                       sensitivity_of({&cell, 1}));
  }
  return fmt::format("    <testcase name=\"{}\" classname=\"varbench\" time=\"0\">{}</testcase>\n",
                     escape_xml(cell.id), body);
}

}  // namespace

std::string comparison_text(const Comparison& comparison, std::string_view rerun) {
  std::string text;
  for_each_group(
      comparison, comparison.cells.size(),
      [&](std::string_view heading) { text += fmt::format("{}\n", heading); },
      [&](const CellComparison& cell) {
        if (!cell.regressed()) {
          text += fmt::format("  {}: {}\n", escape_terminal(cell.id), escape_terminal(findings_of(cell)));
          return;
        }
        text += fmt::format("  {}\n", escape_terminal(cell.id));
        for (const Change& change : cell.changes) {
          text += fmt::format("    {}\n", escape_terminal(change_text(cell, change)));
          if (!change.printed.empty()) text += fmt::format("    {}\n", escape_terminal(change.printed));
        }
        if (const std::string command = rerun_command(cell, rerun); !command.empty()) {
          text += fmt::format("    rerun: {}\n", command);
        }
      },
      [&](const std::string& more) { text += more.empty() ? "\n" : fmt::format("  {}\n\n", more); });
  if (const std::string sensitivity = sensitivity_of(comparison.cells); !sensitivity.empty())
    text += sensitivity + "\n";
  if (judged_nothing(comparison)) {
    text += "Give the suite more replicates or samples, and rewrite the baseline with --update.\n";
  } else if (!comparison.passed()) {
    text += "To accept these changes, rewrite the baseline with --update.\n";
  }
  return text + headline_of(comparison) + ".\n";
}

std::string comparison_markdown(const Comparison& comparison, std::string_view rerun) {
  std::string text = fmt::format("## varbench check\n\n**{}.** {}\n\n", headline_of(comparison),
                                 sensitivity_of(comparison.cells));
  // An indented block holds any text, whereas a name could close a fence.
  std::string commands;
  for_each_group(
      comparison, most_regressions_in_markdown,
      [&](std::string_view heading) {
        text += fmt::format("### {}\n\n| cell | finding |\n| :--- | :--- |\n", heading);
      },
      [&](const CellComparison& cell) {
        text += fmt::format("| {} | {} |\n", escape_markdown(cell.id), escape_markdown(findings_of(cell)));
        if (const std::string command = rerun_command(cell, rerun); !command.empty()) {
          commands += fmt::format("    {}\n", command);
        }
      },
      [&](const std::string& more) {
        text += more.empty() ? "\n" : fmt::format("\n{}\n\n", more);
        if (!commands.empty())
          text += fmt::format("To run one cell again:\n\n{}\n", std::exchange(commands, ""));
      });
  return text;
}

std::string comparison_junit(Comparison comparison, std::string_view rerun) {
  // Skipped cases alone would show as a pass.
  if (judged_nothing(comparison))
    comparison.cells.front().changes.push_back({Aspect::evidence, true, "no cell could be judged"});
  const std::string counts =
      fmt::format(R"(name="varbench" tests="{}" failures="{}" errors="0")", comparison.cells.size(),
                  cells_with(comparison, Outcome::regressed).size());
  // Jenkins' schema allows `skipped` on the inner element only.
  std::string text = fmt::format(
      "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites {0}>\n  <testsuite {0} skipped=\"{1}\">\n",
      counts, cells_with(comparison, Outcome::unjudged).size());
  for (const CellComparison& cell : comparison.cells) text += junit_case(cell, rerun);
  return text + "  </testsuite>\n</testsuites>\n";
}

}  // namespace varbench

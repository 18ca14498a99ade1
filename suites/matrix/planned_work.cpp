#include "varbench/suites/matrix/planned_work.hpp"

#include <algorithm>

#include "varbench/core/text/counted.hpp"
#include "varbench/core/text/escape.hpp"
#include "varbench/suites/references/allowance.hpp"

namespace varbench {
namespace {

std::string work_line(std::string_view purpose, const std::string& amount) {
  return fmt::format("  {:<10} {}\n", purpose, amount);
}

std::string work_before_cells(const Cell& cell) {
  const Integrand& integrand = *cell.integrand->made;
  const Allowance allowance = allowance_of(cell);
  std::string text;
  if (allowance.picture > 0)
    text += work_line("picture", fmt::format("{:.0f} evaluations", allowance.picture));
  const bool has_checks = integrand.is_costly && !integrand.technique_names().empty();
  if (has_checks) text += work_line("checks", fmt::format("up to {:.0f} evaluations", allowance.checks));
  if (!allowance.computes_reference) return text;
  const double limit = std::min(allowance.reference, allowance.total - allowance.picture);
  return text + work_line("reference", fmt::format("{} {:.0f} evaluations{}",
                                                   integrand.is_costly ? "up to" : "up to about", limit,
                                                   has_checks ? ", less what the checks take" : ""));
}

}  // namespace

std::string planned_work_text(std::span<const Cell> cells) {
  std::string text;
  while (!cells.empty()) {
    const Cell& first = cells.front();
    double evaluations = 0;
    std::size_t count = 0;
    for (; !cells.empty() && cells.front().entry == first.entry; cells = cells.subspan(1)) {
      evaluations += cells.front().evaluations();
      count += cells.front().obstacle ? 0 : 1;
    }
    if (first.program() != nullptr) {
      text += escape_terminal(first.id) + "\n" +
              work_line("cell", counted(first.sizes.size() * first.entry->settings.replicates, "run"));
    } else if (count > 0) {
      text += escape_terminal(first.entry->choice.id) + "\n" + work_before_cells(first) +
              work_line(counted(count, "cell"), fmt::format("{:.0f} evaluations", evaluations));
    }
  }
  return text +
         "Confirming a suspected bias, probes, timing and predicted variances add to this, where they "
         "arise.\n";
}

}  // namespace varbench

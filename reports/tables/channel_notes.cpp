#include "varbench/reports/tables/channel_notes.hpp"

#include <map>

#include <fmt/ranges.h>

#include "varbench/core/text/counted.hpp"
#include "varbench/core/text/escape.hpp"

namespace varbench {

std::string channels_read_text(const Report& report) {
  std::map<std::vector<std::string>, std::vector<std::string_view>> cells_by_channels;
  for (const CellResult& cell : report.cells) {
    if (cell.measurements.empty()) continue;
    if (const auto& image = cell.measurements.front().image; image && image->shape.channel_names)
      cells_by_channels[*image->shape.channel_names].push_back(cell.id);
  }
  std::string text;
  for (const auto& [names, ids] : cells_by_channels) {
    const std::string others = ids.size() == 1 ? "" : " and " + counted(ids.size() - 1, "other cell");
    text += escape_terminal(
                fmt::format("Channels read in {}{}: {}", ids.front(), others, fmt::join(names, ", "))) +
            "\n";
  }
  return text;
}

}  // namespace varbench

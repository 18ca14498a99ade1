#pragma once

#include <cstddef>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "varbench/suites/sources/tables/table_header.hpp"

namespace varbench {

/// Watches the columns that mean nothing to us. Rows that differ in one may be of different problems or
/// methods, and must not be pooled as replicates unless it is plain that the column only labels single rows.
class UnreadColumns {
 public:
  /// The `ignored` columns are not watched: the user allows pooling rows that differ in them.
  UnreadColumns(const TableHeader& header, std::span<const std::string> ignored);

  /// Records a row, with the indices of its cell and of its series.
  void note(std::span<const std::string_view> row, std::size_t cell, std::size_t series);

  /// Throws an InputError if a column may sort the rows of a cell into groups.
  void refuse_groups() const;

  /// The names of the unread columns, quoted for a message.
  std::vector<std::string> names() const;

 private:
  struct Watched {
    std::size_t position = 0;
    std::string name;
    /// Its first two different values.
    std::vector<std::string> examples = {};
    /// The hashes of its first values.
    std::vector<std::size_t> values = {};
    /// The hash of the first word in each cell, and of the first number in each series; 0 for none yet.
    std::vector<std::size_t> word_by_cell = {}, number_by_series = {};
    bool differs = false;

    std::size_t different_values() const { return std::set(values.begin(), values.end()).size(); }
  };

  bool labels_single_rows(const Watched& column) const;

  std::vector<Watched> columns_;
  std::vector<std::size_t> rows_by_series_;
};

}  // namespace varbench

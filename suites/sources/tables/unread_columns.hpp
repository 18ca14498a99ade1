#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "varbench/suites/sources/tables/table_header.hpp"

namespace varbench {

/// Watches the columns that mean nothing to us. A seed or a file name labels single rows, but one such as
/// `method` sorts them into groups, which must not be pooled as replicates of one estimator.
class UnreadColumns {
 public:
  /// The `ignored` columns are not watched: the user allows pooling rows that differ in them.
  UnreadColumns(const TableHeader& header, std::span<const std::string> ignored);

  /// Records a row's values. Rows with the same `series` are pooled as replicates.
  void note(std::span<const std::string_view> row, std::size_t series);

  /// Throws an InputError if a column sorts the rows of a series into groups.
  void refuse_groups() const;

  /// The names of the unread columns, quoted for a message.
  std::vector<std::string> names() const;

 private:
  struct Seen {
    /// A bit for each of the column's values.
    std::uint64_t values = 0;
    std::uint64_t rows = 0;
  };
  struct Watched {
    std::size_t position = 0;
    std::string name;
    /// What its heading says that it names, if no other column does that.
    std::optional<TableColumn> names = {};
    std::uint64_t rows = 0;
    std::vector<std::string> values = {};
    std::unordered_map<std::size_t, Seen> by_series = {};
    bool is_label = false;
  };

  /// A bit for each of some values that are groups; 0 if the column has none.
  static std::uint64_t groups_in(const Watched& column);

  std::size_t header_line_;
  /// A column of names that the table does not have yet.
  std::optional<TableColumn> free_column_;
  std::vector<Watched> columns_;
};

}  // namespace varbench

#include "varbench/estimators/samplers/shuffle.hpp"

namespace varbench {
namespace {

/// Turns a line of up to 2^16 places by an amount that depends on the line's number.
constexpr Count turn_line(Count place, Count length, Count line, std::uint64_t seed) {
  Count hash = line * static_cast<Count>(seed) + static_cast<Count>(seed >> 32);
  hash = (hash ^ (hash >> 15)) * 0x9e3779b1;
  return add_modulo(place, ((hash >> 16) * length) >> 16, length);
}

}  // namespace

// The numbers fill the rows of a near square, the last row perhaps in part. Turning every row and then every
// column is a Feistel network on exactly `size` places, so no image falls outside and has to be tried again.
void shuffle(Key key, Count size, int count, Words<Count>& numbers) {
  const int shift = index_digits(size) / 2;
  const Count width = Count{1} << shift;
  const Count full_rows = size >> shift;
  const Count last_width = size & (width - 1);
  // A pass leaves two numbers in one line with a chance of 1 / its length, so short lines need more passes.
  const int passes = size > 128 ? 2 : size > 8 ? 3 : 4;
  for (int pass = 0; pass < passes; ++pass) {
    const std::uint64_t row_seed = key.child(2 * pass).bits();
    const std::uint64_t column_seed = key.child(2 * pass + 1).bits();
    // The last rotation alone makes each image uniform, whatever came before it.
    const auto rotation = static_cast<Count>(key.child(2 * (passes + pass)).uniform() * size);
    for_words<Count>(count, [&](auto i) {
      Count row = numbers[i] >> shift;
      const Count column =
          turn_line(numbers[i] & (width - 1), row < full_rows ? width : last_width, row, row_seed);
      row = turn_line(row, column < last_width ? full_rows + 1 : full_rows, column, column_seed);
      numbers[i] = add_modulo((row << shift) | column, rotation, size);
    });
  }
}

}  // namespace varbench

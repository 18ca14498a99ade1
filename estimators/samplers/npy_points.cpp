#include <algorithm>
#include <array>
#include <bit>
#include <charconv>

#include "varbench/core/error.hpp"
#include "varbench/estimators/samplers/point_table.hpp"

namespace varbench {
namespace {

InputError damaged_npy(std::string_view what) {
  return InputError("the .npy file is damaged: {}; write it again with numpy.save", what);
}

std::string_view take_npy_bytes(std::string_view& bytes, std::size_t count) {
  if (count > bytes.size()) throw damaged_npy("it ends within its header");
  const std::string_view taken = bytes.substr(0, count);
  bytes.remove_prefix(count);
  return taken;
}

/// Takes the magic string, the version and the header, and leaves the data.
std::string_view take_npy_header(std::string_view& bytes) {
  if (take_npy_bytes(bytes, npy_magic.size()) != npy_magic) throw damaged_npy("its first bytes are wrong");
  const char version = take_npy_bytes(bytes, 2).front();
  if (version < 1 || version > 3) throw damaged_npy("its version is not 1, 2 or 3");
  std::size_t length = 0;
  int shift = 0;
  for (const char byte : take_npy_bytes(bytes, version == 1 ? 2 : 4)) {
    length |= std::size_t{static_cast<unsigned char>(byte)} << shift;
    shift += 8;
  }
  return take_npy_bytes(bytes, length);
}

void skip_npy_letters(std::string_view& text, std::string_view letters) {
  text.remove_prefix(std::min(text.find_first_not_of(letters), text.size()));
}

/// The header, which is a Python dict, from the value of `key` on. An opening quote is left out.
std::string_view npy_value(std::string_view header, std::string_view key) {
  const std::size_t found = header.find(key);
  if (found == std::string_view::npos) throw damaged_npy(fmt::format("its header has no '{}'", key));
  header.remove_prefix(found + key.size());
  skip_npy_letters(header, "'\": ");
  return header;
}

PointTable empty_table_of_shape(std::string_view text) {
  std::vector<std::size_t> shape;
  std::size_t coordinates = 1;
  for (skip_npy_letters(text, "( "); !text.starts_with(')') && shape.size() <= 3;
       skip_npy_letters(text, "L, ")) {
    std::size_t& length = shape.emplace_back();
    const auto [stop, error] = std::from_chars(text.data(), text.data() + text.size(), length);
    if (error != std::errc()) throw damaged_npy("its shape is not a list of lengths");
    text.remove_prefix(stop - text.data());
    if (length == 0) throw InputError("the array is empty; save at least one point");
    if (length > max_point_file_coordinates / coordinates) {
      throw InputError("the array has over {} coordinates, which is the limit; keep fewer sets",
                       max_point_file_coordinates);
    }
    coordinates *= length;
  }
  if (shape.empty() || shape.size() > 3) {
    throw InputError(
        "the array must have the shape (points), (points, dimension) or (sets, points, dimension)");
  }
  if (shape.size() == 1) shape.push_back(1);
  if (shape.size() == 2) shape.insert(shape.begin(), 1);
  return {.sets = shape[0], .size = shape[1], .dimension = shape[2], .coordinates = {}};
}

struct NpyLayout {
  bool swapped;
  bool fortran_order;
};

template <class Float>
void read_npy_data(std::string_view data, NpyLayout layout, PointTable& table) {
  const std::size_t count = table.sets * table.size * table.dimension;
  if (data.size() != count * sizeof(Float)) {
    throw damaged_npy(fmt::format("it has {} bytes of data where its one array needs {}", data.size(),
                                  count * sizeof(Float)));
  }
  table.coordinates.reserve(count);
  for (std::size_t set = 0; set < table.sets; ++set) {
    for (std::size_t point = 0; point < table.size; ++point) {
      for (std::size_t axis = 0; axis < table.dimension; ++axis) {
        const std::size_t position =
            layout.fortran_order ? (axis * table.size + point) * table.sets + set : table.coordinates.size();
        std::array<char, sizeof(Float)> bytes;
        std::copy_n(&data[position * sizeof(Float)], sizeof(Float), bytes.begin());
        if (layout.swapped) std::ranges::reverse(bytes);
        const auto value = std::bit_cast<Float>(bytes);
        if (!(value >= 0 && value <= 1)) {
          throw InputError(
              "set {}, point {}, axis {}: {} is outside [0, 1]; scale the points to the unit cube", set + 1,
              point + 1, axis + 1, value);
        }
        table.coordinates.push_back(value);
      }
    }
  }
}

}  // namespace

PointTable parse_npy_points(std::string_view bytes) {
  const std::string_view header = take_npy_header(bytes);
  std::string_view type = npy_value(header, "descr");
  const bool swapped = type.starts_with(std::endian::native == std::endian::little ? '>' : '<');
  skip_npy_letters(type, "<>=|");
  type = type.substr(0, type.find_first_of("'\""));
  if (type != "f8" && type != "f4") {
    throw InputError("the array holds neither float64 nor float32; save points.astype(float)");
  }
  const std::string_view order = npy_value(header, "fortran_order");
  const NpyLayout layout{.swapped = swapped, .fortran_order = order.starts_with("True")};
  if (!layout.fortran_order && !order.starts_with("False"))
    throw damaged_npy("its order is not True or False");

  PointTable table = empty_table_of_shape(npy_value(header, "shape"));
  (type == "f8" ? read_npy_data<double> : read_npy_data<float>)(bytes, layout, table);
  return table;
}

}  // namespace varbench

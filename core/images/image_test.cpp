#include <algorithm>
#include <cstring>

#include <Imath/half.h>
#include <gmock/gmock.h>

#include "varbench/core/error.hpp"
#include "varbench/core/images/image_testing.hpp"
#include "varbench/core/process/scratch_folder.hpp"

namespace varbench {
namespace {

using testing::ElementsAre;
using testing::ElementsAreArray;
using namespace std::string_literals;

template <class Float>
std::string stored(const std::vector<Float>& values, bool big_endian = false) {
  std::string bytes(values.size() * sizeof(Float), 0);
  std::memcpy(bytes.data(), values.data(), bytes.size());
  for (auto at = bytes.begin(); big_endian && at != bytes.end(); at += sizeof(Float))
    std::reverse(at, at + sizeof(Float));
  return bytes;
}

std::string npy_file(std::string_view type, std::string_view shape, std::string_view data,
                     std::string_view fortran = "False") {
  const std::string header =
      fmt::format("{{'descr': '{}', 'fortran_order': {}, 'shape': {}}}", type, fortran, shape);
  return "\x93NUMPY\1\0"s + static_cast<char>(header.size()) + '\0' + header + std::string(data);
}

void expect_refusal(const std::string& bytes, const std::string& words) {
  const ScratchFolder folder;
  folder.add("image", bytes);
  EXPECT_THAT([&] { open_image(folder / "image"); },
              testing::ThrowsMessage<InputError>(testing::HasSubstr(words)));
}

TEST(Images, EveryLayoutGivesRowsFromTheTop) {
  const std::vector<float> rows{1, 2, 3, 4, 5, 6};
  const std::vector<float> from_bottom{4, 5, 6, 1, 2, 3};
  for (const std::string& bytes :
       {"PF\n1 2\n-1.0\n" + stored(from_bottom), "PF\r\n# note\n1\n2\r\n1.0\r\n" + stored(from_bottom, true),
        "PF\n1 2\n+1.0\n" + stored(from_bottom, true), npy_file("<f4", "(2, 1, 3)", stored(rows)),
        npy_file(">f8", "(2, 1, 3)", stored<double>({1, 4, 2, 5, 3, 6}, true), "True"),
        npy_file("<f2", "(2, 1, 3)", stored<Imath::half>({1, 2, 3, 4, 5, 6}))}) {
    const auto image = image_from_bytes(bytes);
    EXPECT_EQ(image->shape, (ImageShape{1, 2, 3}));
    EXPECT_THAT(values_of(*image), ElementsAreArray(rows));
  }
  EXPECT_EQ(image_from_bytes("Pf\n3 2\n-1\n" + stored(rows))->shape, (ImageShape{3, 2, 1}));
  EXPECT_EQ(image_from_bytes(npy_file("<f4", "(6,)", stored(rows)))->shape, (ImageShape{6, 1, 1}));
  EXPECT_TRUE(image_from_bytes(npy_file("<f8", "()", stored<double>({2})))->shape.is_number());
}

TEST(Images, NumbersAreReadAsProgramsPrintThem) {
  for (const char* text :
       {"1 -2.5 3e2", "[1, -2.5, 300]\r\n", "(+1,-2.5,3E+2)", "1;-2.5;300\n\n", "1\n-2.5\n300"})
    EXPECT_THAT(values_of(*image_of_text(text)), ElementsAre(1, -2.5, 300)) << text;
  expect_refusal("[1] 3.14", "'[1]' is no number");
  expect_refusal("0.3 0.4]", "is no number");
  expect_refusal("0,5 0,25", "one number or two");
}

TEST(Images, WhatCannotBeJudgedIsRefused) {
  expect_refusal("PF\n1 2\n-1\n" + stored<float>({1, 2, 3}), "damaged");
  expect_refusal("PF\n1 1\n-1\n" + stored<float>({1, 2, 3, 4}), "damaged");
  expect_refusal("PF\n40000 40000\n-1\n", "past the limit");
  expect_refusal(npy_file("<f4", "(3, 64, 64)", ""), "last axis");
  expect_refusal(npy_file("|u1", "(1, 1)", "a"), "not linear");
  expect_refusal("\xff\xd8\xff\xe0", "JPEG");
  expect_refusal("#?RADIANCE\n", "OpenEXR, PFM or .npy");
}

}  // namespace
}  // namespace varbench

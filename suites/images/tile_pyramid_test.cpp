#include "varbench/suites/images/tile_pyramid.hpp"

#include <gtest/gtest.h>

namespace varbench {
namespace {

TEST(TilePyramid, GivesEachTileTheMeanOfItsPixels) {
  for (const ImageShape& shape : {ImageShape{64, 48, 1},
                                  {131, 17, 1},
                                  {300, 5, 1},
                                  {3, 2, 1},
                                  {1, 9, 1},
                                  {1000, 1, 1},
                                  {5, 1, 1},
                                  {1, 1, 1}}) {
    const TilePyramid pyramid(shape);
    const ImageGrid& blocks = pyramid.blocks();
    std::vector<double> sums(blocks.size());
    for (int y = 0; y < shape.height; ++y) {
      for (int x = 0; x < shape.width; ++x)
        sums[blocks.row_at(y) * blocks.columns + blocks.column_at(x)] += x + 7 * y;
    }
    const std::vector<double> means = pyramid.means(sums);
    EXPECT_EQ(pyramid.tile(0).pixels(), shape.width * shape.height);
    for (int number = 0; number < pyramid.tiles(); ++number) {
      // The mean of a linear function is its value at the centre.
      const auto [x, y, width, height] = pyramid.tile(number);
      EXPECT_NEAR(means[number], x + (width - 1) / 2.0 + 7 * (y + (height - 1) / 2.0), 1e-10) << shape.width;
    }
  }
}

TEST(TilePyramid, HasATileThatFitsAnObjectOnTheMiddleLines) {
  const TilePyramid pyramid({64, 64, 3});
  int fitting = 0;
  for (int number = 0; number < pyramid.tiles(); ++number) {
    const auto [x, y, width, height] = pyramid.tile(number);
    fitting += x == 28 && y == 28 && width == 8 && height == 8 ? 1 : 0;
  }
  EXPECT_EQ(fitting, 1);
  EXPECT_EQ(pyramid.tiles(), 1 + 3 * 3 + 7 * 7 + 15 * 15 + 16 * 16);
}

}  // namespace
}  // namespace varbench

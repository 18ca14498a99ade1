#include <algorithm>
#include <numeric>
#include <random>

#include <OpenEXR/ImfChannelList.h>
#include <OpenEXR/ImfFrameBuffer.h>
#include <OpenEXR/ImfHeader.h>
#include <OpenEXR/ImfMultiPartOutputFile.h>
#include <OpenEXR/ImfOutputPart.h>
#include <OpenEXR/ImfPartType.h>
#include <OpenEXR/ImfRgbaFile.h>
#include <OpenEXR/ImfStandardAttributes.h>
#include <OpenEXR/ImfTiledRgbaFile.h>
#include <gmock/gmock.h>

#include "varbench/core/error.hpp"
#include "varbench/core/images/image_testing.hpp"
#include "varbench/core/process/scratch_folder.hpp"
#include "varbench/core/text/files.hpp"

namespace varbench {
namespace {

using testing::ElementsAre;
using Names = std::vector<std::string>;

/// A part of one pixel.
struct TestPart {
  Names channels;
  std::string name = "picture";
  Imf::PixelType type = Imf::FLOAT;
  Imf::Compression compression = Imf::ZIP_COMPRESSION;
  Imath::V2i corner = {0, 0};
  Names views = {};
};

class OpenExr : public testing::Test {
 protected:
  /// Writes a file whose float channels hold 1, 2, 3 and so on, in the order given, and opens it.
  std::unique_ptr<Image> open(const std::vector<TestPart>& parts, const LayerChoice& layer = {}) {
    std::vector<Imf::Header> headers;
    for (const TestPart& part : parts) {
      Imf::Header& header = headers.emplace_back(Imath::Box2i({0, 0}, {9, 9}), Imath::Box2i(part.corner));
      header.setName(part.name);
      header.setType(Imf::SCANLINEIMAGE);
      header.compression() = part.compression;
      if (!part.views.empty()) addMultiView(header, part.views);
      for (const std::string& name : part.channels) header.channels().insert(name, Imf::Channel(part.type));
    }
    write_counting_channels(parts, headers);
    return open_image(path, layer);
  }

  void expect_refused(const std::vector<TestPart>& parts, const std::string& words,
                      const std::string& layer = "") {
    EXPECT_THAT([&] { open(parts, {layer}); }, testing::ThrowsMessage<InputError>(testing::HasSubstr(words)));
  }

  const ScratchFolder folder;
  const std::filesystem::path path = folder / "a.exr";

 private:
  void write_counting_channels(const std::vector<TestPart>& parts, const std::vector<Imf::Header>& headers) {
    Imf::MultiPartOutputFile file(path.c_str(), headers.data(), static_cast<int>(headers.size()));
    float next = 1;
    for (int index = 0; const TestPart& part : parts) {
      std::vector<float> values(part.channels.size());
      Imf::FrameBuffer buffer;
      for (std::size_t i = 0; i < values.size(); ++i) {
        values[i] = next++;
        buffer.insert(
            part.channels[i],
            Imf::Slice(part.type, reinterpret_cast<char*>(&values[i] - part.corner.x), sizeof(float)));
      }
      Imf::OutputPart output(file, index++);
      output.setFrameBuffer(buffer);
      output.writePixels(1);
    }
  }
};

TEST_F(OpenExr, MayBeTiledHalfAndOffTheOrigin) {
  const std::vector<Imf::Rgba> pixels{{1, 2, 3, 0}, {4, 5, 6, 0}, {7, 8, 9, 0}, {10, 11, 12, 0}};
  {
    const Imath::Box2i window({-3, 5}, {-2, 6});
    Imf::TiledRgbaOutputFile file(path.c_str(), Imf::Header(window, window), Imf::WRITE_RGBA, 1, 1,
                                  Imf::ONE_LEVEL);
    file.setFrameBuffer(pixels.data() + 3 - 5 * 2, 1, 2);
    file.writeTiles(0, 1, 0, 1);
  }
  const auto image = open_image(path);
  EXPECT_THAT(values_of(*image), ElementsAre(1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12));
  EXPECT_EQ(image->tolerance, half_image_tolerance);
  EXPECT_EQ(image->shape.corner, (ImageCorner{-3, 5}));
  folder.add("cut.exr", read_file(path, 1 << 20).substr(0, 100));
  EXPECT_THAT([&] { open_image(folder / "cut.exr"); },
              testing::ThrowsMessage<InputError>(testing::HasSubstr("damaged")));
}

// Whatever else the file holds, and wherever, all of the picture's channels are read, in their order.
TEST_F(OpenExr, ThePictureIsFoundAmongAnyOtherChannels) {
  const std::vector<Names> pictures{
      {"R", "G", "B"}, {"r", "g", "b"}, {"red", "green", "blue"},
      {"X", "Y", "Z"}, {"Y"},           {"My view.Combined.R", "My view.Combined.G", "My view.Combined.B"}};
  const std::vector<Names> extras{{"A"},
                                  {"depth.Z"},
                                  {"albedo.R", "albedo.G", "albedo.B"},
                                  {"nn.X", "nn.Y", "nn.Z"},
                                  {"My view.Mist.Z"},
                                  {"uv.U", "uv.V"}};
  std::mt19937 random(1);
  for (int trial = 0; trial < 120; ++trial) {
    const Names& picture = pictures[trial % pictures.size()];
    std::vector<TestPart> parts{{picture}};
    for (const Names& extra : extras) {
      const auto place = random() % 3;
      if (place == 0) std::ranges::copy(extra, std::back_inserter(parts.back().channels));
      if (place == 1) parts.insert(parts.begin(), {extra, "part of " + extra[0]});
    }
    double first = 1;
    for (const TestPart& part : std::span(parts).first(parts.size() - 1)) first += std::ssize(part.channels);
    std::vector<double> expected(picture.size());
    std::iota(expected.begin(), expected.end(), first);
    const auto image = open(parts);
    EXPECT_EQ(image->shape.channel_names, picture);
    EXPECT_EQ(values_of(*image), expected) << picture[0];
  }
}

TEST_F(OpenExr, DepthIsThePictureOnlyWhereThereIsNothingElse) {
  EXPECT_THAT(values_of(*open({{{"Z"}, "depth"}, {{"R", "G", "B", "Z"}}})), ElementsAre(2, 3, 4));
  EXPECT_THAT(values_of(*open({{{"Z", "only.R", "only.G", "only.B"}}})), ElementsAre(2, 3, 4));
  EXPECT_THAT(values_of(*open({{{"Z", "Y"}}})), ElementsAre(2));
  EXPECT_THAT(values_of(*open({{{"Z"}}})), ElementsAre(1));
}

TEST_F(OpenExr, ChannelsAreCalledWhatTheyAre) {
  for (const auto& [channels, labels] : std::vector<std::pair<Names, Names>>{
           {{"r", "g", "b"}, {"R", "G", "B"}},
           {{"X", "Y", "Z"}, {"X", "Y", "Z"}},
           {{"U", "V", "Y"}, {"U", "V", "Y"}},
           {{"s.400nm", "s.500nm", "s.600nm"}, {"400nm", "500nm", "600nm"}}}) {
    const auto image = open({{channels}});
    EXPECT_THAT(values_of(*image), ElementsAre(1, 2, 3));
    for (int i = 0; i < 3; ++i) EXPECT_EQ(channel_name(image->shape, i), labels[i]);
  }
}

TEST_F(OpenExr, SeveralPicturesAreListedUntilOneIsChosen) {
  const std::vector<TestPart> view_layers{{{"a.Combined.R", "a.Combined.G", "a.Combined.B", "b.Combined.R",
                                            "b.Combined.G", "b.Combined.B", "b.Mist.Z"}}};
  expect_refused(view_layers, "several pictures: 'a.Combined', 'b.Combined'; choose one with --layer");
  expect_refused(view_layers, "no layer 'b.Comb'; choose from 'a.Combined', 'b.Combined', 'b.Mist'",
                 "b.Comb");
  EXPECT_THAT(values_of(*open(view_layers, {"b.Combined"})), ElementsAre(4, 5, 6));
  EXPECT_THAT(values_of(*open(view_layers, {"b"})), ElementsAre(4, 5, 6));
  EXPECT_THAT(values_of(*open(view_layers, {"b.Mist"})), ElementsAre(7));

  const std::vector<TestPart> parts{{{"R", "G", "B"}, "albedo"}, {{"R", "G", "B"}, "beauty"}};
  expect_refused(parts, "'albedo', 'beauty'");
  EXPECT_THAT(values_of(*open(parts, {"beauty"})), ElementsAre(4, 5, 6));
  const std::vector<TestPart> stereo{{.channels = {"Y", "right.Y"}, .views = {"left", "right"}}};
  expect_refused(stereo, "'left', 'right'");
  EXPECT_THAT(values_of(*open(stereo, {"left"})), ElementsAre(1));
  expect_refused({{{"albedo.R", "albedo.G", "albedo.B", "image.X", "image.Y", "image.Z"}}},
                 "'albedo', 'image'");
}

TEST_F(OpenExr, OnlyAReferenceMayLackTheChosenLayer) {
  expect_refused({{{"Y"}}}, "no layer 'b'", "b");
  EXPECT_THAT(values_of(*open({{{"Y"}}}, {.name = "b", .unless_alone = true})), ElementsAre(1));
  EXPECT_THROW(open({{{"Y", "a.Y"}}}, {.name = "b", .unless_alone = true}), InputError);
  folder.add("list", "1 2");
  EXPECT_THROW(open_image(folder / "list", {"b"}), InputError);
}

TEST_F(OpenExr, LuminanceAndChromaGiveTheColoursBack) {
  // The library filters the chroma, so only pixels far from the two edges keep their colour.
  constexpr int side = 64;
  const auto colour = [](int x, int y) {
    return Imf::Rgba(x < side / 2 ? 0.75F : 0.25F, 0.5F, y < side / 2 ? 0.2F : 1.0F);
  };
  std::vector<Imf::Rgba> pixels(std::size_t{side} * side);
  for (int i = 0; i < side * side; ++i) pixels[i] = colour(i % side, i / side);
  {
    Imf::RgbaOutputFile file(path.c_str(), side, side, Imf::WRITE_YC);
    file.setYCRounding(10, 10);
    file.setFrameBuffer(pixels.data(), 1, side);
    file.writePixels(side);
  }
  const auto image = open_image(path);
  EXPECT_EQ(image->shape.channel_names, (Names{"Y", "RY", "BY"}));
  EXPECT_EQ(channel_name(image->shape, 1), "G");
  EXPECT_EQ(image->loss, "chroma at half the resolution");
  std::vector<double> row(image->shape.row_values());
  for (const int y : {59, 5, 60, 4}) {
    image->read_row(y, row);
    for (const std::size_t x : {4, 5, 58, 59}) {
      const Imf::Rgba expected = colour(static_cast<int>(x), y);
      EXPECT_THAT(std::vector(&row[3 * x], &row[3 * x + 3]),
                  testing::Pointwise(testing::DoubleNear(2e-3),
                                     std::vector<double>{expected.r, expected.g, expected.b}));
    }
  }
}

TEST_F(OpenExr, PicturesLineUpOnlyInOneWindowAndColourSpace) {
  const ImageShape rgb = open({{{"R", "G", "B"}}})->shape;
  const ImageShape moved = open({{.channels = {"R", "G", "B"}, .corner = {3, 0}}})->shape;
  EXPECT_FALSE(lines_up(rgb, moved));
  EXPECT_EQ(shape_text(moved), "1 x 1 pixels of 3 channels (R, G, B) in a data window from x 3, y 0");
  EXPECT_FALSE(lines_up(rgb, open({{{"X", "Y", "Z"}}})->shape));
  EXPECT_TRUE(lines_up(rgb, open({{{"a.r", "a.g", "a.b"}}})->shape));
  EXPECT_TRUE(lines_up(moved, {1, 1, 3}));
}

TEST_F(OpenExr, IntegersAreRefusedAndLossIsTold) {
  expect_refused({{.channels = {"R", "G", "B"}, .type = Imf::UINT}}, "'R' holds integers");
  EXPECT_THAT(values_of(*open({{{"id"}, "ids", Imf::UINT}, {{"Y"}}})), ElementsAre(2));
  const auto loss = [&](Imf::PixelType type, Imf::Compression compression) {
    return open({{.channels = {"R", "G", "B"}, .type = type, .compression = compression}})->loss;
  };
  EXPECT_EQ(loss(Imf::FLOAT, Imf::DWAA_COMPRESSION), "DWA compression");
  EXPECT_EQ(loss(Imf::HALF, Imf::B44A_COMPRESSION), "B44 compression");
  EXPECT_EQ(loss(Imf::FLOAT, Imf::B44_COMPRESSION), "");
  EXPECT_EQ(loss(Imf::HALF, Imf::PIZ_COMPRESSION), "");
}

}  // namespace
}  // namespace varbench

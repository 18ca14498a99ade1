#include <bit>

#include "varbench/core/text/npy_array.hpp"
#include "varbench/estimators/samplers/point_table.hpp"
#include "varbench/estimators/samplers/sampler_testing.hpp"

namespace varbench::sampler_testing {
namespace {

using testing::ElementsAre;

TEST(TextPoints, ReadsFilesAsPeopleSaveThem) {
  for (const char* text : {
           "0.5 0.25\n0 1\n0.125 0.75\n",
           "# made by a program\n# seed 0.5\n0.5 0.25\n0 1\n0.125 0.75\n#\n",
           "\uFEFF0.5,0.25\r\n0,1\r\n0.125,0.75",
           "0.5\t0.25\r0\t1\r0.125\t0.75\r",
           "(0.5, 0.25)\n(0, 1)\n(0.125, 0.75)\n",
           "[[0.5, 0.25],\n [0., 1.],\n [0.125, 0.75]]\n",
           "5.000e-01 +2.5E-1\n-0.0 1.000000\n.125 .75 # the last\n",
           "3 points in 2D, v1.2\n\nX,Y\n0.5,0.25,\n,,\n0,1,\n\n0.125,0.75,\n",
           "x1;x2\n0,5;0,25\n0;1\n0,125;0,75\n",
           "3\n0.5 0.25\n0 1\n0.125 0.75\n",
           "# points, dimensions\n3,2\n0.5,0.25\n0,1\n0.125,0.75\n",
           "2\n3\nx y\n0,5 0,25\n0 1\n0,125 0,75\n",
           "0,5\t0,25\n0\t1\n1,25E-01\t0,75\n",
           "\"0,5\",\"0,25\"\n\"0\",\"1\"\n\"0,125\",\"0,75\"\n",
           // R's write.csv, write.csv2 and write.table, then pandas, and a spreadsheet's empty first column.
           "\"\",\"V1\",\"V2\"\n\"1\",0.5,0.25\n\"2\",0,1\n\"3\",0.125,0.75\n",
           "\"\";\"axis 1\";\"axis 2\"\r\n\"1\";0,5;0,25\r\n\"2\";0;1\r\n\"3\";0,125;0,75\r\n",
           "\"V1\" \"V2\"\n\"1\" 0.5 0.25\n\"2\" 0 1\n\"3\" 0.125 0.75\n",
           "\tV1\tV2\n1\t0.5\t0.25\n2\t0\t1\n3\t0.125\t0.75\n",
           ",x,y\n0,0.5,0.25\n1,0,1\n2,0.125,0.75\n",
           ",x,y\n,0.5,0.25\n,0,1\n,0.125,0.75\n",
       }) {
    const PointTable table = parse_text_points(text);
    EXPECT_THAT((std::array{table.sets, table.size, table.dimension}), ElementsAre(1, 3, 2)) << text;
    EXPECT_THAT(table.coordinates, ElementsAre(0.5, 0.25, 0, 1, 0.125, 0.75)) << text;
  }
  EXPECT_THAT(parse_text_points("0,5\n0,25\n").coordinates, ElementsAre(0.5, 0.25));
  EXPECT_THAT(parse_text_points("\"\",\"x\"\n\"1\",0.5\n\"2\",1\n").coordinates, ElementsAre(0.5, 1));
  EXPECT_EQ(parse_text_points("0,0\n0.5,0.5\n").dimension, 2);
  EXPECT_EQ(parse_text_points("#\n0.1\n0.2\n# next\n#\n0.3\n0.4\n").sets, 2);
  EXPECT_EQ(parse_text_points("2\n0.1\n1\n2\n0.3\n0.4\n").sets, 2);
}

TEST(TextPoints, NamesTheLineAndTheCause) {
  const auto refused = [](std::string_view text, const char* message) {
    EXPECT_THAT([&] { parse_text_points(text); }, throws_with(message)) << text;
  };
  refused("", "holds no points");
  refused("x y\n", "holds no points");
  refused("0.5\r\n\r\n1.5\r\n", "line 3: 1.5 is outside [0, 1]");
  refused("-0.1\n", "line 1: -0.1 is outside");
  refused("nan nan\n0.5 0.5\n", "line 1: nan is outside");
  refused("0.5 0.5\n0.5\n", "line 2: this point has 1 coordinates and the first has 2");
  refused("0.5 O.5\n0.5 0.5\n", "line 1: 'O.5' is not a number");
  refused("0.5x\n0.5\n", "line 1: '0.5x' is not a number");
  refused("NA,NA\n0.5,0.5\n", "line 1: 'NA' is not a number");
  refused("#N/A,0.5\n0.5,0.5\n", "line 1: '#N/A' is not a number");
  refused("0.5\nend\xFF\n", "line 2: 'end?' is not a number");
  refused("0,5,0,25\n", "line 1: '0.5.0.25' is not a number");
  refused("3\n0.1 0.2\n0.3 0.4\n", "line 1 gives the count 3, but 2 points of 2 coordinates follow it");
  refused("2\n0.1\n0.2\n2\n", "line 4 gives the count 2, but 0 points");
  refused("512 300\n17 4\n", "line 2: 17 is outside");
  refused("0.5\n2\n0.5\n", "line 2: 2 is outside");
  refused("PK\x03\x04", "numpy.load('points.npz')");
  refused("0,1\n0.5,0.5\n", "line 1: '0,1' could be a point or");
  refused("0.1\n0.2\n#\n0.3\n", "line 4: set 2 ends with 1 points and set 1 has 2");
  refused({"\xFF\xFE"
           "0\0",
           4},
          "neither UTF-8 text nor");
}

template <class Float = double>
std::string npy_bytes(const std::string& header, const std::vector<double>& values, int version = 1) {
  std::string bytes(npy_magic);
  bytes += {static_cast<char>(version), 0, static_cast<char>(header.size()), 0};
  bytes += std::string(version == 1 ? 0 : 2, 0) + header;
  for (const double value : values) {
    auto raw = std::bit_cast<std::array<char, sizeof(Float)>>(static_cast<Float>(value));
    if ((header.find('>') != std::string::npos) != (std::endian::native == std::endian::big))
      std::ranges::reverse(raw);
    bytes.append(raw.begin(), raw.end());
  }
  return bytes;
}

std::string npy_header(const std::string& shape, const std::string& type = "<f8",
                       const char* fortran = "False") {
  return fmt::format("{{'descr': '{}', 'fortran_order': {}, 'shape': {}, }}  \n", type, fortran, shape);
}

TEST(NpyPoints, ReadsEveryLayout) {
  const std::vector<double> values{0, 0.125, 0.25, 0.375, 0.5, 0.625, 0.75, 1};
  const std::vector<double> reversed_axes{0, 0.5, 0.25, 0.75, 0.125, 0.625, 0.375, 1};
  for (const std::string& bytes : {
           npy_bytes(npy_header("(2, 2, 2)"), values),
           npy_bytes(npy_header("(2L, 2L, 2L)", ">f8"), values, 2),
           npy_bytes<float>(npy_header("(2, 2, 2)", "<f4", "True"), reversed_axes, 3),
           npy_bytes<float>(R"({"shape":(2,2,2),"fortran_order":False,"descr":">f4"})", values),
       }) {
    const PointTable table = parse_npy_points(bytes);
    EXPECT_THAT((std::array{table.sets, table.size, table.dimension}), ElementsAre(2, 2, 2));
    EXPECT_EQ(table.coordinates, values);
  }
  EXPECT_EQ(parse_npy_points(npy_bytes(npy_header("(8,)"), values)).size, 8);
  EXPECT_EQ(parse_npy_points(npy_bytes(npy_header("(2, 4)"), values)).dimension, 4);
}

TEST(NpyPoints, NamesTheCause) {
  const auto refused = [](const std::string& bytes, const char* message) {
    EXPECT_THAT([&] { parse_npy_points(bytes); }, throws_with(message));
  };
  for (const char* type : {"|O", "<i8", "<f2", "<f16"})
    refused(npy_bytes(npy_header("(1,)", type), {0}), "float64");
  refused(npy_bytes(npy_header("(2, 2)"), {0, 0, 2, 0}), "set 1, point 2, axis 1: 2 is outside [0, 1]");
  refused(npy_bytes(npy_header("(1,)"), {0, 0}), "16 bytes of data where its one array needs 8");
  refused(npy_bytes(npy_header("(0, 2)"), {}), "empty");
  refused(npy_bytes(npy_header("()"), {0}), "must have the shape");
  refused(npy_bytes(npy_header("(1, 1, 1, 1)"), {0}), "must have the shape");
  refused(npy_bytes(npy_header("(4294967296, 4294967296)"), {}), "the limit");
  const std::string whole = npy_bytes(npy_header("(2,)"), {0, 1});
  for (std::size_t length = 0; length < whole.size(); ++length) refused(whole.substr(0, length), "damaged");
}

class FileSamplerTest : public testing::Test {
 protected:
  std::shared_ptr<const Sampler> from(std::string_view contents, Value::Object options = {}) {
    options.emplace_back("path", folder.write("points", contents));
    return make("file", options);
  }

  static Key replicate(int number) { return Key(7).for_replicate(number).child(3); }

  Folder folder;
};

TEST_F(FileSamplerTest, GivesOneSetToEachReplicate) {
  const auto sampler = from("0.1 0.2\n0.3 0.4\n#\n0.5 0.6\n0 1\n");
  EXPECT_EQ(sampler->replicates_available(2), 2);
  EXPECT_FALSE(sampler->traits().deterministic);
  EXPECT_FALSE(sampler->traits().timed);
  EXPECT_EQ(draw(*sampler, 1, 2, replicate(0)), (Axes{{0.1, 0.3}}));
  EXPECT_EQ(draw(*sampler, 2, 2, replicate(1)), (Axes{{0.5, 0}, {0.6, std::nextafter(1.0, 0.0)}}));
  EXPECT_THAT([&] { draw(*sampler, 2, 2, replicate(2)); }, throws_with("2 sets, too few for replicate 3"));
}

TEST_F(FileSamplerTest, ASingleSetIsDeterministicUnlessRandomized) {
  const std::string bytes = npy_bytes(npy_header("(2,)"), {0.125, 0.375});
  EXPECT_TRUE(from(bytes)->traits().deterministic);
  const auto shifted = from(bytes, {{"randomize", "shift"}});
  EXPECT_FALSE(shifted->traits().deterministic);
  EXPECT_EQ(shifted->replicates_available(2), std::nullopt);
  const auto flipped = from(bytes, {{"randomize", "xor"}});
  for (int number = 0; number < 20; ++number) {
    const std::vector<double> moved = draw(*shifted, 1, 2, replicate(number))[0];
    EXPECT_EQ(std::remainder(moved[1] - moved[0], 1), 0.25);
    const std::vector<double> mirrored = draw(*flipped, 1, 2, replicate(number))[0];
    EXPECT_EQ(std::abs(mirrored[1] - mirrored[0]), 0.25);
  }
}

TEST_F(FileSamplerTest, TakesAPrefixOnlyIfProgressive) {
  EXPECT_THAT([&] { from("0.1\n0.2\n")->open(1, 1); }, throws_with<NotApplicable>("\"progressive\": true"));
  EXPECT_EQ(draw(*from("0.1\n0.2\n", {{"progressive", true}}), 1, 1)[0], std::vector{0.1});
}

TEST_F(FileSamplerTest, FindsAFileForEachSize) {
  folder.write("n1/1.txt", "0.5\n#\n0.6\n#\n0.7\n");
  folder.write("n2/2.txt", "0.1\n0.2\n#\n0.3\n0.4\n");
  const auto sampler = make("file", {{"path", folder.path("n{N}/{N}.txt")}});
  EXPECT_EQ(sampler->replicates_available(1), 3);
  EXPECT_EQ(draw(*sampler, 1, 2, replicate(1)), (Axes{{0.3, 0.4}}));
  EXPECT_THAT([&] { sampler->open(1, 3); }, throws_with<NotApplicable>("n3/3.txt' does not exist"));
  EXPECT_THAT([&] { make("file", {{"path", folder.path("m{N}.txt")}}); }, throws_with("nothing matches"));
}

TEST_F(FileSamplerTest, SaysWhatIsMissing) {
  EXPECT_THAT([&] { from("0.1\n0.2\n")->open(1, 3); }, throws_with("too few points: 2 in a set, where 3"));
  EXPECT_THAT([&] { from("0.1\n")->open(2, 1); },
              throws_with<NotApplicable>("too few dimensions: 1, where 2"));
  EXPECT_THAT([&] { from("0.1\n2\n"); }, throws_with("points: line 2: 2 is outside"));
  EXPECT_THAT([&] { make("file", {{"path", folder.path("absent")}}); }, throws_with("cannot read"));
  EXPECT_THAT([] { make("file"); }, throws_with("path is missing"));
}

TEST_F(FileSamplerTest, RefusesSetsThatAreIdenticalWhereTheyAreUsed) {
  const char* same_first_axis = "0.25 0.1\n0.75 0.2\n#\n0.75 0.3\n0.25 0.4\n";
  EXPECT_NO_THROW(from(same_first_axis)->open(2, 2));
  EXPECT_THAT([&] { from(same_first_axis)->open(1, 2); }, throws_with("sets 1 and 2 are identical"));
  EXPECT_NO_THROW(from(same_first_axis, {{"randomize", "shift"}})->open(1, 2));
  EXPECT_NO_THROW(from("0.1\n#\n0.2\n#\n0.1\n")->open(1, 1));

  std::string one_repeat;
  for (const int set : {1, 2, 3, 2}) {
    for (int i = 0; i < 32; ++i) one_repeat += fmt::format("0.{}{}\n", set, i);
    one_repeat += "#\n";
  }
  EXPECT_THAT([&] { from(one_repeat)->open(1, 32); }, throws_with("sets 2 and 4 are identical"));
}

}  // namespace
}  // namespace varbench::sampler_testing

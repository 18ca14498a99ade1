#include "varbench/integrands/rendering/parts/cornell_room.hpp"

namespace varbench::rendering {
namespace {

constexpr Colour white_paint{0.73, 0.73, 0.73};
constexpr Colour red_paint{0.63, 0.065, 0.05};
constexpr Colour green_paint{0.14, 0.45, 0.09};

/// The air is on the side from which the corners run anticlockwise.
Face painted_face(const Polygon& corners, const Colour& albedo) {
  return {corners, normalized(doubled_area(corners[0], corners[1], corners[2])), albedo};
}

std::vector<Face> block_under(const Polygon& top) {
  std::vector<Face> faces{painted_face(top, white_paint)};
  faces.reserve(1 + top.size());
  Vec3 from = top.back();
  for (const Vec3& to : top) {
    faces.push_back(painted_face(parallelogram(from, {0, 0, -from.z}, to - from), white_paint));
    from = to;
  }
  return faces;
}

CornellRoom measured_room() {
  constexpr Vec3 origin{0, 0, 0};
  constexpr Vec3 across{room_size.x, 0, 0};
  constexpr Vec3 back{0, room_size.y, 0};
  constexpr Vec3 up{0, 0, room_size.z};
  return {.lamp = parallelogram(lamp_low, {lamp_high.x - lamp_low.x, 0, 0}, {0, lamp_high.y - lamp_low.y, 0}),
          .walls = {painted_face(parallelogram(up, back, across), white_paint),
                    painted_face(parallelogram(origin, across, back), white_paint),
                    painted_face(parallelogram(back, across, up), white_paint),
                    painted_face(parallelogram(origin, back, up), green_paint),
                    painted_face(parallelogram(across, up, back), red_paint),
                    painted_face(parallelogram(origin, up, across), {0, 0, 0})},
          .blocks = {block_under({{130, 65, 165}, {290, 114, 165}, {240, 272, 165}, {82, 225, 165}}),
                     block_under({{423, 247, 330}, {472, 406, 330}, {314, 456, 330}, {265, 296, 330}})}};
}

}  // namespace

const CornellRoom& cornell_room() {
  static const CornellRoom room = measured_room();
  return room;
}

}  // namespace varbench::rendering

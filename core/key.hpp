#pragma once

#include <cstdint>
#include <string_view>

namespace varbench {

/// 2^64 over the golden ratio: SplitMix's step between counters.
inline constexpr std::uint64_t golden_step = 0x9e3779b97f4a7c15;

/// SplitMix's finaliser: a bijection in which every input bit affects every output bit.
constexpr std::uint64_t mix_bits(std::uint64_t bits) {
  bits = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9;
  bits = (bits ^ (bits >> 27)) * 0x94d049bb133111eb;
  return bits ^ (bits >> 31);
}

/// The name of a source of randomness. Children are independent of each other and of their parent, so no
/// number depends on the order in which work is done.
class Key {
 public:
  constexpr explicit Key(std::uint64_t seed = 0) : bits_(mix_bits(seed + golden_step)) {}

  constexpr Key child(std::uint64_t number) const {
    Key key = *this;
    key.bits_ = mix_bits(bits_ + (number + 1) * golden_step);
    return key;
  }

  constexpr Key child(std::string_view name) const {
    Key key = child(~std::uint64_t{name.size() + 1});
    for (const char letter : name) key = key.child(static_cast<unsigned char>(letter));
    return key;
  }

  /// A child that remembers its number, as do its descendants: a file holds one point set a replicate.
  constexpr Key for_replicate(std::uint64_t number) const {
    Key key = child(number);
    key.replicate_ = number;
    return key;
  }

  constexpr std::uint64_t bits() const { return bits_; }
  constexpr std::uint64_t replicate() const { return replicate_; }

  /// The middle of one of 2^52 equal cells of (0, 1).
  constexpr double uniform() const { return (static_cast<double>(bits_ >> 12) + 0.5) * 0x1p-52; }

 private:
  std::uint64_t bits_;
  std::uint64_t replicate_ = 0;
};

}  // namespace varbench

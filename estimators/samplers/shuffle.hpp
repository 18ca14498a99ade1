#pragma once

#include "varbench/estimators/samplers/words.hpp"

namespace varbench {

/// Replaces `count` numbers below `size` by their images under the key's permutation. Over keys, each image
/// is uniform, and each pair of images very nearly so.
void shuffle(Key key, Count size, int count, Words<Count>& numbers);

}  // namespace varbench

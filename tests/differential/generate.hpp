#pragma once

#include "program.hpp"

namespace differential {

/// What a kernel may use. Each seed takes a random part of these, so that simple kernels appear too.
inline const std::set<std::string> allFeatures = {"atomics",      "barriers",   "floats",      "goto",
                                                  "huge-offsets", "loops",      "non-uniform", "private",
                                                  "returns",      "sub-groups", "switch",      "vectors"};

/// A kernel of about `size` statements and its range. It has no undefined behaviour and one possible result.
Program generate(uint64_t seed, int size, const std::set<std::string>& without);

} // namespace differential

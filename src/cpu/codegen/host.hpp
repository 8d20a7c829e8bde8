#pragma once

#include "compiler/tile/tile.hpp"

#include <string>

namespace weft::cpu {

/// The instruction set that kernels are built for: this CPU's feature bits, less any that WEFT_CPU rules out.
struct Host {
    /// In LLVM's form, such as "+avx2,+fma".
    std::string features;
    /// The model, which only tunes.
    std::string model;
    compiler::Machine machine;
    bool fma = false;
};

const Host& host();

} // namespace weft::cpu

#pragma once

#include "core/stream.hpp"
#include "cuda/context.hpp"

namespace weft::cuda {

/// The operations as a CUDA graph, which one call issues. Null if they are too few to gain, or CUDA cannot take them.
std::unique_ptr<core::Batch> makeGraph(Context& context, std::span<const core::Operation> operations);

} // namespace weft::cuda

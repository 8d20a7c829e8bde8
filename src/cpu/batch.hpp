#pragma once

#include "core/stream.hpp"

namespace weft::cpu {

/// A batch that learns which of its operations are brief, and does those without offering them to other threads.
std::unique_ptr<core::Batch> makeBatch(std::span<const core::Operation> operations);

} // namespace weft::cpu

// Copies and fills that the GPU does by itself. Each only issues work, with the stream's context current.
#pragma once

#include "core/stream.hpp"
#include "cuda/driver.hpp"

namespace weft::cuda {

/// Copies between any two of device memory and pinned memory.
void issueCopy(const core::Copy& copy, StreamHandle stream);

void issueFill(const core::Fill& fill, StreamHandle stream);

/// Whether issueFill() starts by copying the pattern from the host.
bool fillsFromHost(const core::Fill& fill);

/// The corner of a box that starts `bytes`, `rows` and `slices` into `layout`.
inline core::Layout offset(core::Layout layout, std::size_t bytes, std::size_t rows, std::size_t slices) {
    layout.address += bytes + rows * layout.rowPitch + slices * layout.slicePitch;
    return layout;
}

} // namespace weft::cuda

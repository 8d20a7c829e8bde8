// The commands that can be recorded as well as enqueued, with all their checks. Parameters are in the API's order.
#pragma once

#include "api/enqueue.hpp"
#include "core/kernel.hpp"
#include "core/range.hpp"

namespace weft::api {

void copyBuffer(const Enqueue& enqueue, cl_mem source, cl_mem target, size_t sourceOffset, size_t targetOffset,
                size_t bytes);
void copyBufferRect(const Enqueue& enqueue, cl_mem sourceHandle, cl_mem targetHandle, const size_t* sourceOrigin,
                    const size_t* targetOrigin, const size_t* region, size_t sourceRowPitch, size_t sourceSlicePitch,
                    size_t targetRowPitch, size_t targetSlicePitch);
void fillBuffer(const Enqueue& enqueue, cl_mem buffer, const void* pattern, size_t patternBytes, size_t offset,
                size_t bytes);

void copyImage(const Enqueue& enqueue, cl_mem sourceHandle, cl_mem targetHandle, const size_t* sourceOrigin,
               const size_t* targetOrigin, const size_t* region);
void copyImageToBuffer(const Enqueue& enqueue, cl_mem image, cl_mem buffer, const size_t* origin, const size_t* region,
                       size_t offset);
void copyBufferToImage(const Enqueue& enqueue, cl_mem buffer, cl_mem image, size_t offset, const size_t* origin,
                       const size_t* region);
void fillImage(const Enqueue& enqueue, cl_mem handle, const void* color, const size_t* origin, const size_t* region);

void copyShared(const Enqueue& enqueue, void* to, const void* from, size_t bytes);
void fillShared(const Enqueue& enqueue, void* to, const void* pattern, size_t patternBytes, size_t bytes);

/// The range of a launch, with a local size chosen if none is given.
Range rangeFor(const Kernel& kernel, const Device& device, cl_uint dimensions, const size_t* offset,
               const size_t* global, const size_t* local);

} // namespace weft::api

#include "api/commands.hpp"
#include "api/memory.hpp"
#include "core/memory_actions.hpp"
#include "core/shared_allocation.hpp"
#include "support/arithmetic.hpp"

namespace weft::api {
namespace {

cl_mem createBuffer(cl_context contextHandle, const cl_mem_properties* properties, cl_mem_flags flags,
                    std::size_t bytes, void* hostPointer) {
    auto& context = as<Context>(contextHandle);
    bool exposed = false;
    auto list = readProperties(properties, CL_INVALID_PROPERTY, [&](cl_mem_properties name, cl_mem_properties value) {
        exposed = value != CL_FALSE;
        return name == CL_MEM_DEVICE_PRIVATE_ADDRESS_EXT;
    });
    checkCreationFlags(flags, hostPointer);
    checkBufferSize(context, bytes);
    require(!hostPointer || fitsItsAllocation(context, hostPointer, bytes), CL_INVALID_BUFFER_SIZE,
            "{} bytes go past the end of host_ptr's allocation", bytes);
    const Place shared = (flags & CL_MEM_USE_HOST_PTR) ? placeAt(context, addressOf(hostPointer)) : Place{};
    const auto buffer =
        shared.memory
            ? make<Memory>(*shared.memory, CL_MEM_OBJECT_BUFFER, flags, shared.layout.address, bytes)
            : make<Memory>(context, CL_MEM_OBJECT_BUFFER, flags == 0 ? CL_MEM_READ_WRITE : flags, bytes, hostPointer);
    buffer->setProperties(std::move(list));
    if (exposed)
        buffer->exposeAddresses();
    if (flags & CL_MEM_COPY_HOST_PTR)
        buffer->initialize({}, {addressOf(hostPointer)}, {bytes});
    return publish(buffer);
}

Extent rectExtent(const std::size_t* region) {
    requirePointer(region, "region");
    require(region[0] != 0 && region[1] != 0 && region[2] != 0, CL_INVALID_VALUE, "the region {} x {} x {} is empty",
            region[0], region[1], region[2]);
    return {region[0], region[1], region[2]};
}

Layout rectLayout(const std::size_t* origin, const Extent& extent, std::size_t rowPitch, std::size_t slicePitch) {
    requirePointer(origin, "an origin");
    if (rowPitch == 0)
        rowPitch = extent.bytes;
    require(rowPitch >= extent.bytes, CL_INVALID_VALUE, "the row pitch {} is less than the region's width, {}",
            rowPitch, extent.bytes);
    const std::size_t sliceBytes = cappedProduct(rowPitch, extent.rows);
    if (slicePitch == 0)
        slicePitch = sliceBytes;
    require(slicePitch >= sliceBytes && slicePitch % rowPitch == 0, CL_INVALID_VALUE,
            "the slice pitch {} is not {} or more whole rows of {} bytes", slicePitch, extent.rows, rowPitch);
    const std::size_t start =
        cappedSum(cappedSum(cappedProduct(origin[2], slicePitch), cappedProduct(origin[1], rowPitch)), origin[0]);
    return {start, rowPitch, slicePitch};
}

Place rectIn(Memory& buffer, const std::size_t* origin, const Extent& extent, std::size_t rowPitch,
             std::size_t slicePitch) {
    const Place place{&buffer, rectLayout(origin, extent, rowPitch, slicePitch)};
    rangeIn(buffer, place.layout.address, place.reach(extent));
    return place;
}

} // namespace

void copyBuffer(const Enqueue& enqueue, cl_mem source, cl_mem target, size_t sourceOffset, size_t targetOffset,
                size_t bytes) {
    Memory& from = asBuffer(enqueue.context(), source);
    Memory& to = asBuffer(enqueue.context(), target);
    enqueueCopy(enqueue, CL_COMMAND_COPY_BUFFER, rangeIn(to, targetOffset, bytes), rangeIn(from, sourceOffset, bytes),
                {bytes});
}

void copyBufferRect(const Enqueue& enqueue, cl_mem sourceHandle, cl_mem targetHandle, const size_t* sourceOrigin,
                    const size_t* targetOrigin, const size_t* region, size_t sourceRowPitch, size_t sourceSlicePitch,
                    size_t targetRowPitch, size_t targetSlicePitch) {
    Memory& source = asBuffer(enqueue.context(), sourceHandle);
    Memory& target = asBuffer(enqueue.context(), targetHandle);
    const Extent extent = rectExtent(region);
    const Place from = rectIn(source, sourceOrigin, extent, sourceRowPitch, sourceSlicePitch);
    const Place to = rectIn(target, targetOrigin, extent, targetRowPitch, targetSlicePitch);
    require(&source != &target ||
                (from.layout.rowPitch == to.layout.rowPitch && from.layout.slicePitch == to.layout.slicePitch),
            CL_INVALID_VALUE, "a copy within one buffer must use the same pitches on both sides");
    enqueueCopy(enqueue, CL_COMMAND_COPY_BUFFER_RECT, to, from, extent);
}

void fillBuffer(const Enqueue& enqueue, cl_mem buffer, const void* pattern, size_t patternBytes, size_t offset,
                size_t bytes) {
    const Place to = rangeIn(asBuffer(enqueue.context(), buffer), offset, bytes);
    enqueue.submit<FillAction>(CL_COMMAND_FILL_BUFFER, enqueue.device(), to, Extent{bytes},
                               fillPattern(pattern, patternBytes, offset, bytes));
}

extern "C" {

cl_mem clCreateBuffer(cl_context context, cl_mem_flags flags, size_t bytes, void* hostPointer, cl_int* status) {
    return guard(context, status, [&] { return createBuffer(context, nullptr, flags, bytes, hostPointer); });
}

cl_mem clCreateBufferWithProperties(cl_context context, const cl_mem_properties* properties, cl_mem_flags flags,
                                    size_t bytes, void* hostPointer, cl_int* status) {
    return guard(context, status, [&] { return createBuffer(context, properties, flags, bytes, hostPointer); });
}

cl_mem clCreateSubBuffer(cl_mem handle, cl_mem_flags flags, cl_buffer_create_type type, const void* info,
                         cl_int* status) {
    return guard(handle, status, [&] {
        auto& parent = as<Memory>(handle);
        require(parent.isBuffer() && !parent.parent(), CL_INVALID_MEM_OBJECT, "the parent is an image or a sub-buffer");
        const cl_mem_flags inherited = viewFlags(parent, flags);
        require(type == CL_BUFFER_CREATE_TYPE_REGION, CL_INVALID_VALUE, "buffer_create_type {:#x} is unknown", type);
        requirePointer(info, "buffer_create_info");
        const auto [origin, bytes] = *static_cast<const cl_buffer_region*>(info);
        require(bytes != 0, CL_INVALID_BUFFER_SIZE, "the region is empty");
        rangeIn(parent, origin, bytes);
        require(origin % baseAlignment == 0, CL_MISALIGNED_SUB_BUFFER_OFFSET, "the origin {} is not a multiple of {}",
                origin, baseAlignment);
        return publish(make<Memory>(parent, CL_MEM_OBJECT_BUFFER, inherited, origin, bytes));
    });
}

cl_int clEnqueueReadBuffer(cl_command_queue queue, cl_mem buffer, cl_bool blocking, size_t offset, size_t bytes,
                           void* pointer, cl_uint waitCount, const cl_event* waitList, cl_event* event) {
    return guard(queue, [&] {
        const Enqueue enqueue(queue, waitCount, waitList, event, blocking);
        const Place from = rangeIn(asBuffer(enqueue.context(), buffer), offset, bytes);
        enqueueCopy(enqueue, CL_COMMAND_READ_BUFFER, onHost(pointer), from, {bytes});
    });
}

cl_int clEnqueueWriteBuffer(cl_command_queue queue, cl_mem buffer, cl_bool blocking, size_t offset, size_t bytes,
                            const void* pointer, cl_uint waitCount, const cl_event* waitList, cl_event* event) {
    return guard(queue, [&] {
        const Enqueue enqueue(queue, waitCount, waitList, event, blocking);
        const Place to = rangeIn(asBuffer(enqueue.context(), buffer), offset, bytes);
        enqueueCopy(enqueue, CL_COMMAND_WRITE_BUFFER, to, onHost(pointer), {bytes});
    });
}

cl_int clEnqueueCopyBuffer(cl_command_queue queue, cl_mem source, cl_mem target, size_t sourceOffset,
                           size_t targetOffset, size_t bytes, cl_uint waitCount, const cl_event* waitList,
                           cl_event* event) {
    return guard(queue, [&] {
        copyBuffer(Enqueue(queue, waitCount, waitList, event), source, target, sourceOffset, targetOffset, bytes);
    });
}

cl_int clEnqueueReadBufferRect(cl_command_queue queue, cl_mem handle, cl_bool blocking, const size_t* bufferOrigin,
                               const size_t* hostOrigin, const size_t* region, size_t bufferRowPitch,
                               size_t bufferSlicePitch, size_t hostRowPitch, size_t hostSlicePitch, void* pointer,
                               cl_uint waitCount, const cl_event* waitList, cl_event* event) {
    return guard(queue, [&] {
        const Enqueue enqueue(queue, waitCount, waitList, event, blocking);
        Memory& buffer = asBuffer(enqueue.context(), handle);
        const Extent extent = rectExtent(region);
        enqueueCopy(enqueue, CL_COMMAND_READ_BUFFER_RECT,
                    onHost(pointer, rectLayout(hostOrigin, extent, hostRowPitch, hostSlicePitch)),
                    rectIn(buffer, bufferOrigin, extent, bufferRowPitch, bufferSlicePitch), extent);
    });
}

cl_int clEnqueueWriteBufferRect(cl_command_queue queue, cl_mem handle, cl_bool blocking, const size_t* bufferOrigin,
                                const size_t* hostOrigin, const size_t* region, size_t bufferRowPitch,
                                size_t bufferSlicePitch, size_t hostRowPitch, size_t hostSlicePitch,
                                const void* pointer, cl_uint waitCount, const cl_event* waitList, cl_event* event) {
    return guard(queue, [&] {
        const Enqueue enqueue(queue, waitCount, waitList, event, blocking);
        Memory& buffer = asBuffer(enqueue.context(), handle);
        const Extent extent = rectExtent(region);
        enqueueCopy(enqueue, CL_COMMAND_WRITE_BUFFER_RECT,
                    rectIn(buffer, bufferOrigin, extent, bufferRowPitch, bufferSlicePitch),
                    onHost(pointer, rectLayout(hostOrigin, extent, hostRowPitch, hostSlicePitch)), extent);
    });
}

cl_int clEnqueueCopyBufferRect(cl_command_queue queue, cl_mem sourceHandle, cl_mem targetHandle,
                               const size_t* sourceOrigin, const size_t* targetOrigin, const size_t* region,
                               size_t sourceRowPitch, size_t sourceSlicePitch, size_t targetRowPitch,
                               size_t targetSlicePitch, cl_uint waitCount, const cl_event* waitList, cl_event* event) {
    return guard(queue, [&] {
        copyBufferRect(Enqueue(queue, waitCount, waitList, event), sourceHandle, targetHandle, sourceOrigin,
                       targetOrigin, region, sourceRowPitch, sourceSlicePitch, targetRowPitch, targetSlicePitch);
    });
}

cl_int clEnqueueFillBuffer(cl_command_queue queue, cl_mem buffer, const void* pattern, size_t patternBytes,
                           size_t offset, size_t bytes, cl_uint waitCount, const cl_event* waitList, cl_event* event) {
    return guard(queue, [&] {
        fillBuffer(Enqueue(queue, waitCount, waitList, event), buffer, pattern, patternBytes, offset, bytes);
    });
}

void* clEnqueueMapBuffer(cl_command_queue queue, cl_mem buffer, cl_bool blocking, cl_map_flags flags, size_t offset,
                         size_t bytes, cl_uint waitCount, const cl_event* waitList, cl_event* event, cl_int* status) {
    return guard(queue, status, [&] {
        const Enqueue enqueue(queue, waitCount, waitList, event, blocking);
        const Place place = rangeIn(asBuffer(enqueue.context(), buffer), offset, bytes);
        require(bytes != 0, CL_INVALID_VALUE, "the range to map is empty");
        return enqueueMap(enqueue, CL_COMMAND_MAP_BUFFER, flags, place, {bytes});
    });
}

} // extern "C"

} // namespace weft::api

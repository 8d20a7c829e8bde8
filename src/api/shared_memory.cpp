// Shared virtual memory and cl_intel_unified_shared_memory. core/shared_allocation.hpp says where each kind lies.
#include "api/commands.hpp"
#include "api/memory.hpp"
#include "api/reply.hpp"
#include "core/host_memory.hpp"
#include "core/memory_actions.hpp"
#include "core/shared_allocation.hpp"
#include "support/arithmetic.hpp"
#include "support/machine.hpp"

#include <bit>

namespace weft::api {
namespace {

/// A huge page. The specifications stop at the largest type, but programs ask for pages.
constexpr std::size_t maxAlignment = std::size_t{2} << 20;

Place rangeAt(const Enqueue& enqueue, const void* pointer, std::size_t bytes) {
    requirePointer(pointer, "ptr");
    const Place place = placeAt(enqueue.context(), addressOf(pointer));
    return place.memory ? rangeIn(*place.memory, place.layout.address, bytes) : place;
}

/// Whether a GPU's queue is to work on nothing but the host's memory, which the host does better.
bool suitsHost(const Enqueue& enqueue, const Place& a, const Place& b) {
    return !a.memory && !b.memory && !enqueue.device().sharesHostMemory();
}

void copyRange(const Enqueue& enqueue, cl_command_type type, void* to, const void* from, std::size_t bytes) {
    const auto range = [&](const void* start) {
        return ByteRange{addressOf(start), cappedSum(addressOf(start), bytes)};
    };
    if (bytes == 0)
        return enqueue.mark(type);
    requirePointer(to, "dst_ptr");
    requirePointer(from, "src_ptr");
    require(!range(to).overlaps(range(from)), CL_MEM_COPY_OVERLAP, "the source and the destination overlap");
    const Place target = rangeAt(enqueue, to, bytes);
    const Place source = rangeAt(enqueue, from, bytes);
    if (!suitsHost(enqueue, target, source))
        return enqueue.submit<CopyAction>(type, enqueue.device(), target, source, Extent{bytes});
    const Copy copy{Direction::WithinDevice, target.layout, source.layout, {bytes}};
    enqueue.submit<CallAction>(type, std::vector<Use>(), [copy] { copyOnHost(copy, usableThreads()); });
}

void fillRange(const Enqueue& enqueue, cl_command_type type, void* to, const void* pattern, std::size_t patternBytes,
               std::size_t bytes) {
    const auto checked = fillPattern(pattern, patternBytes, addressOf(to), bytes);
    if (bytes == 0)
        return enqueue.mark(type);
    const Place target = rangeAt(enqueue, to, bytes);
    if (!suitsHost(enqueue, target, {}))
        return enqueue.submit<FillAction>(type, enqueue.device(), target, Extent{bytes}, checked);
    enqueue.submit<CallAction>(type, std::vector<Use>(), [=, kept = std::vector(checked.begin(), checked.end())] {
        fillOnHost({target.layout, {bytes}, kept}, usableThreads());
    });
}

void* allocate(Context& context, const Region& region, Sharing sharing, cl_uint alignment) {
    require(alignment == 0 || (std::has_single_bit(alignment) && alignment <= maxAlignment), CL_INVALID_VALUE,
            "the alignment {} is not a power of two up to {}", alignment, maxAlignment);
    checkBufferSize(context, region.bytes);
    return pointerTo(allocateShared(context, region, sharing, alignment));
}

void* allocateUnified(Context& context, Device* device, cl_uint type, const cl_mem_properties_intel* properties,
                      std::size_t bytes, cl_uint alignment) {
    Region region{.bytes = bytes, .unifiedType = type, .device = device};
    readProperties(properties, CL_INVALID_PROPERTY, [&](cl_mem_properties_intel name, cl_mem_properties_intel value) {
        region.unifiedFlags = value;
        return name == CL_MEM_ALLOC_FLAGS_INTEL;
    });
    const cl_bitfield placement = region.unifiedFlags & ~cl_bitfield{CL_MEM_ALLOC_WRITE_COMBINED_INTEL};
    const bool placed = placement == CL_MEM_ALLOC_INITIAL_PLACEMENT_DEVICE_INTEL ||
                        placement == CL_MEM_ALLOC_INITIAL_PLACEMENT_HOST_INTEL;
    require(placement == 0 || (placed && type == CL_MEM_TYPE_SHARED_INTEL), CL_INVALID_PROPERTY,
            "the flags {:#x} do not suit this kind of allocation", region.unifiedFlags);
    return allocate(context, region, type == CL_MEM_TYPE_DEVICE_INTEL ? Sharing::Device : Sharing::Fine, alignment);
}

void freeShared(Context& context, void* pointer) {
    require(!pointer || context.addresses().free(addressOf(pointer)), CL_INVALID_VALUE,
            "{} is not the start of an allocation in this context", pointer);
}

void answer(const Region& region, const Reply& reply) {
    switch (reply.query()) {
    case CL_MEM_ALLOC_TYPE_INTEL: return reply.as<cl_unified_shared_memory_type_intel>(region.unifiedType);
    case CL_MEM_ALLOC_BASE_PTR_INTEL: return reply.as<void*>(pointerTo(region.start));
    case CL_MEM_ALLOC_SIZE_INTEL: return reply.as<size_t>(region.bytes);
    case CL_MEM_ALLOC_DEVICE_INTEL: return reply.as<cl_device_id>(region.device ? region.device->handle() : nullptr);
    case CL_MEM_ALLOC_FLAGS_INTEL: return reply.as<cl_mem_alloc_flags_intel>(region.unifiedFlags);
    default: reply.unknown();
    }
}

} // namespace

void copyShared(const Enqueue& enqueue, void* to, const void* from, size_t bytes) {
    requirePointer(to, "dst_ptr");
    requirePointer(from, "src_ptr");
    copyRange(enqueue, CL_COMMAND_SVM_MEMCPY, to, from, bytes);
}

void fillShared(const Enqueue& enqueue, void* to, const void* pattern, size_t patternBytes, size_t bytes) {
    requirePointer(to, "svm_ptr");
    fillRange(enqueue, CL_COMMAND_SVM_MEMFILL, to, pattern, patternBytes, bytes);
}

extern "C" {

void* clSVMAlloc(cl_context handle, cl_svm_mem_flags flags, size_t bytes, cl_uint alignment) {
    return guard(handle, nullptr, [&] {
        auto& context = as<Context>(handle);
        const cl_svm_mem_flags access = flags & (CL_MEM_READ_WRITE | CL_MEM_WRITE_ONLY | CL_MEM_READ_ONLY);
        const cl_svm_mem_flags grain = flags & ~access;
        require(std::popcount(access) <= 1 &&
                    (grain == 0 || (grain & ~cl_svm_mem_flags{CL_MEM_SVM_ATOMICS}) == CL_MEM_SVM_FINE_GRAIN_BUFFER),
                CL_INVALID_VALUE, "{:#x} is not a valid set of flags for shared memory", flags);
        require(!(grain & CL_MEM_SVM_ATOMICS) || std::ranges::any_of(context.devices(), &Device::sharesHostMemory),
                CL_INVALID_VALUE, "no device in the context shares atomics with the host");
        return allocate(context, {.bytes = bytes}, grain == 0 ? Sharing::Coarse : Sharing::Fine, alignment);
    });
}

void clSVMFree(cl_context handle, void* pointer) {
    guard(handle, [&] { freeShared(as<Context>(handle), pointer); });
}

cl_int clEnqueueSVMFree(cl_command_queue queue, cl_uint count, void* pointers[],
                        void(CL_CALLBACK* callback)(cl_command_queue, cl_uint, void*[], void*), void* userData,
                        cl_uint waitCount, const cl_event* waitList, cl_event* event) {
    return guard(queue, [&] {
        const Enqueue enqueue(queue, waitCount, waitList, event);
        const auto list = listOf(count, pointers, "svm_pointers");
        auto freeAll = [=, &context = enqueue.context(), copy = std::vector(list.begin(), list.end())]() mutable {
            if (callback)
                callback(queue, count, copy.data(), userData);
            else
                for (void* pointer : copy)
                    context.addresses().free(addressOf(pointer));
        };
        enqueue.submit<CallAction>(CL_COMMAND_SVM_FREE, std::vector<Use>(), std::move(freeAll));
    });
}

cl_int clEnqueueSVMMemcpy(cl_command_queue queue, cl_bool blocking, void* to, const void* from, size_t bytes,
                          cl_uint waitCount, const cl_event* waitList, cl_event* event) {
    return guard(queue, [&] { copyShared(Enqueue(queue, waitCount, waitList, event, blocking), to, from, bytes); });
}

cl_int clEnqueueSVMMemFill(cl_command_queue queue, void* to, const void* pattern, size_t patternBytes, size_t bytes,
                           cl_uint waitCount, const cl_event* waitList, cl_event* event) {
    return guard(queue,
                 [&] { fillShared(Enqueue(queue, waitCount, waitList, event), to, pattern, patternBytes, bytes); });
}

cl_int clEnqueueSVMMap(cl_command_queue queue, cl_bool blocking, cl_map_flags flags, void* pointer, size_t bytes,
                       cl_uint waitCount, const cl_event* waitList, cl_event* event) {
    return guard(queue, [&] {
        const Enqueue enqueue(queue, waitCount, waitList, event, blocking);
        requirePointer(pointer, "svm_ptr");
        require(bytes != 0, CL_INVALID_VALUE, "the range to map is empty");
        mapAccess(flags);
        if (const Place place = rangeAt(enqueue, pointer, bytes); place.memory && place.memory->storage().mirrored())
            enqueueMap(enqueue, CL_COMMAND_SVM_MAP, flags, place, {bytes});
        else
            enqueue.mark(CL_COMMAND_SVM_MAP);
    });
}

cl_int clEnqueueSVMUnmap(cl_command_queue queue, void* pointer, cl_uint waitCount, const cl_event* waitList,
                         cl_event* event) {
    return guard(queue, [&] {
        const Enqueue enqueue(queue, waitCount, waitList, event);
        requirePointer(pointer, "svm_ptr");
        if (const Place place = rangeAt(enqueue, pointer, 0); place.memory && place.memory->storage().mirrored())
            enqueueUnmap(enqueue, CL_COMMAND_SVM_UNMAP, *place.memory, pointer);
        else
            enqueue.mark(CL_COMMAND_SVM_UNMAP);
    });
}

cl_int clEnqueueSVMMigrateMem(cl_command_queue queue, cl_uint count, const void** pointers, const size_t* sizes,
                              cl_mem_migration_flags flags, cl_uint waitCount, const cl_event* waitList,
                              cl_event* event) {
    return guard(queue, [&] {
        const Enqueue enqueue(queue, waitCount, waitList, event);
        nonEmptyListOf(count, pointers, "svm_pointers");
        checkMigrationFlags(flags);
        for (cl_uint index = 0; index < count; ++index) {
            requirePointer(pointers[index], "an entry of svm_pointers");
            require(fitsItsAllocation(enqueue.context(), pointers[index], sizes ? sizes[index] : 0), CL_INVALID_VALUE,
                    "range {} goes past the end of its allocation", index);
        }
        enqueue.mark(CL_COMMAND_SVM_MIGRATE_MEM);
    });
}

void* clHostMemAllocINTEL(cl_context handle, const cl_mem_properties_intel* properties, size_t bytes, cl_uint alignment,
                          cl_int* status) {
    return guard(handle, status, [&] {
        return allocateUnified(as<Context>(handle), nullptr, CL_MEM_TYPE_HOST_INTEL, properties, bytes, alignment);
    });
}

void* clDeviceMemAllocINTEL(cl_context handle, cl_device_id device, const cl_mem_properties_intel* properties,
                            size_t bytes, cl_uint alignment, cl_int* status) {
    return guard(handle, status, [&] {
        auto& context = as<Context>(handle);
        return allocateUnified(context, &deviceIn(context, device), CL_MEM_TYPE_DEVICE_INTEL, properties, bytes,
                               alignment);
    });
}

void* clSharedMemAllocINTEL(cl_context handle, cl_device_id device, const cl_mem_properties_intel* properties,
                            size_t bytes, cl_uint alignment, cl_int* status) {
    return guard(handle, status, [&] {
        auto& context = as<Context>(handle);
        return allocateUnified(context, device ? &deviceIn(context, device) : nullptr, CL_MEM_TYPE_SHARED_INTEL,
                               properties, bytes, alignment);
    });
}

cl_int clMemFreeINTEL(cl_context handle, void* pointer) {
    return guard(handle, [&] { freeShared(as<Context>(handle), pointer); });
}

cl_int clMemBlockingFreeINTEL(cl_context handle, void* pointer) {
    return guard(handle, [&] {
        auto& context = as<Context>(handle);
        // Any kernel may reach any allocation.
        if (pointer)
            for (const Ref<Queue>& queue : context.queues())
                queue->finish();
        freeShared(context, pointer);
    });
}

cl_int clGetMemAllocInfoINTEL(cl_context handle, const void* pointer, cl_mem_info_intel query, size_t capacity,
                              void* value, size_t* size) {
    return guard(handle, [&] {
        const auto region = as<Context>(handle).addresses().find(addressOf(pointer));
        answer(region && region->unifiedType != 0 ? *region : Region{.unifiedType = CL_MEM_TYPE_UNKNOWN_INTEL},
               {query, capacity, value, size});
    });
}

cl_int clEnqueueMemFillINTEL(cl_command_queue queue, void* to, const void* pattern, size_t patternBytes, size_t bytes,
                             cl_uint waitCount, const cl_event* waitList, cl_event* event) {
    return guard(queue, [&] {
        fillRange(Enqueue(queue, waitCount, waitList, event), CL_COMMAND_MEMFILL_INTEL, to, pattern, patternBytes,
                  bytes);
    });
}

cl_int clEnqueueMemsetINTEL(cl_command_queue queue, void* to, cl_int value, size_t bytes, cl_uint waitCount,
                            const cl_event* waitList, cl_event* event) {
    const auto pattern = static_cast<cl_uchar>(value);
    return clEnqueueMemFillINTEL(queue, to, &pattern, sizeof pattern, bytes, waitCount, waitList, event);
}

cl_int clEnqueueMemcpyINTEL(cl_command_queue queue, cl_bool blocking, void* to, const void* from, size_t bytes,
                            cl_uint waitCount, const cl_event* waitList, cl_event* event) {
    return guard(queue, [&] {
        copyRange(Enqueue(queue, waitCount, waitList, event, blocking), CL_COMMAND_MEMCPY_INTEL, to, from, bytes);
    });
}

cl_int clEnqueueMigrateMemINTEL(cl_command_queue queue, const void* /*pointer*/, size_t /*bytes*/,
                                cl_mem_migration_flags flags, cl_uint waitCount, const cl_event* waitList,
                                cl_event* event) {
    return guard(queue, [&] {
        const Enqueue enqueue(queue, waitCount, waitList, event);
        checkMigrationFlags(flags);
        enqueue.mark(CL_COMMAND_MIGRATEMEM_INTEL);
    });
}

cl_int clEnqueueMemAdviseINTEL(cl_command_queue queue, const void* /*pointer*/, size_t /*bytes*/,
                               cl_mem_advice_intel advice, cl_uint waitCount, const cl_event* waitList,
                               cl_event* event) {
    return guard(queue, [&] {
        const Enqueue enqueue(queue, waitCount, waitList, event);
        require(advice == 0, CL_INVALID_VALUE, "the advice {:#x} is unknown", advice);
        enqueue.mark(CL_COMMAND_MEMADVISE_INTEL);
    });
}

} // extern "C"

} // namespace weft::api

#include "api/memory.hpp"

#include "api/reply.hpp"
#include "core/memory_actions.hpp"
#include "support/arithmetic.hpp"

#include <bit>

namespace weft::api {
namespace {

constexpr cl_mem_flags kernelAccess = CL_MEM_READ_WRITE | CL_MEM_WRITE_ONLY | CL_MEM_READ_ONLY;
constexpr cl_mem_flags hostAccess = CL_MEM_HOST_WRITE_ONLY | CL_MEM_HOST_READ_ONLY | CL_MEM_HOST_NO_ACCESS;
constexpr cl_mem_flags hostMemory = CL_MEM_USE_HOST_PTR | CL_MEM_ALLOC_HOST_PTR | CL_MEM_COPY_HOST_PTR;

void checkHostReads(const Memory& memory) {
    require(!(memory.flags() & (CL_MEM_HOST_WRITE_ONLY | CL_MEM_HOST_NO_ACCESS)), CL_INVALID_OPERATION,
            "the memory object's flags forbid the host to read it");
}

void checkHostWrites(const Memory& memory) {
    require(!(memory.flags() & (CL_MEM_HOST_READ_ONLY | CL_MEM_HOST_NO_ACCESS)), CL_INVALID_OPERATION,
            "the memory object's flags forbid the host to write it");
}

bool usesSharedMemory(const Memory& memory) {
    const auto region = memory.context().addresses().find(addressOf(memory.hostPointer()));
    return region && region->shared;
}

std::vector<Address> deviceAddresses(const Memory& memory) {
    require(memory.exposed(), CL_INVALID_OPERATION, "the buffer was made without CL_MEM_DEVICE_PRIVATE_ADDRESS_EXT");
    std::vector<Address> addresses;
    for (const Ref<Device>& device : memory.context().devices())
        addresses.push_back(memory.address(device.get()));
    return addresses;
}

void answer(Memory& memory, const Reply& reply) {
    switch (reply.query()) {
    case CL_MEM_TYPE: return reply.as<cl_mem_object_type>(memory.type());
    case CL_MEM_FLAGS: return reply.as<cl_mem_flags>(memory.flags());
    case CL_MEM_SIZE: return reply.as<size_t>(memory.bytes());
    case CL_MEM_HOST_PTR: return reply.as<void*>(memory.hostPointer());
    case CL_MEM_MAP_COUNT: return reply.as<cl_uint>(memory.mappingCount());
    case CL_MEM_REFERENCE_COUNT: return reply.as<cl_uint>(memory.userReferences());
    case CL_MEM_CONTEXT: return reply.as<cl_context>(memory.context().handle());
    case CL_MEM_ASSOCIATED_MEMOBJECT: return reply.as<cl_mem>(memory.parent() ? memory.parent()->handle() : nullptr);
    case CL_MEM_OFFSET:
        return reply.as<size_t>(memory.isBuffer() && memory.parent() ? memory.offset() - memory.parent()->offset() : 0);
    case CL_MEM_USES_SVM_POINTER: return reply.as<cl_bool>(usesSharedMemory(memory));
    case CL_MEM_DEVICE_ADDRESS_EXT: return reply.list(deviceAddresses(memory));
    case CL_MEM_PROPERTIES: return reply.list(memory.properties());
    default: reply.unknown();
    }
}

} // namespace

void checkMemoryFlags(cl_mem_flags flags) {
    checkBits(flags, kernelAccess | hostAccess | hostMemory, "memory flags");
    const bool consistent = std::popcount(flags & kernelAccess) <= 1 && std::popcount(flags & hostAccess) <= 1 &&
                            (!(flags & CL_MEM_USE_HOST_PTR) || (flags & hostMemory) == CL_MEM_USE_HOST_PTR);
    require(consistent, CL_INVALID_VALUE, "the memory flags {:#x} contradict each other", flags);
}

void checkCreationFlags(cl_mem_flags flags, const void* hostPointer) {
    checkMemoryFlags(flags);
    if (flags & (CL_MEM_USE_HOST_PTR | CL_MEM_COPY_HOST_PTR))
        requirePointer(hostPointer, "host_ptr", CL_INVALID_HOST_PTR);
    else
        require(!hostPointer, CL_INVALID_HOST_PTR,
                "host_ptr is given without CL_MEM_USE_HOST_PTR or CL_MEM_COPY_HOST_PTR");
}

cl_mem_flags viewFlags(const Memory& parent, cl_mem_flags flags) {
    checkMemoryFlags(flags);
    require(!(flags & hostMemory), CL_INVALID_VALUE, "an object made from another cannot have host-pointer flags");
    const auto inherit = [&](cl_mem_flags group, cl_mem_flags everything, cl_mem_flags nothing) {
        const cl_mem_flags own = flags & group;
        const cl_mem_flags parents = parent.flags() & group;
        require(own == 0 || own == parents || own == nothing || parents == 0 || parents == everything, CL_INVALID_VALUE,
                "the flags {:#x} allow more than the parent's, {:#x}", flags, parent.flags());
        return own != 0 ? own : parents;
    };
    return inherit(kernelAccess, CL_MEM_READ_WRITE, 0) | inherit(hostAccess, 0, CL_MEM_HOST_NO_ACCESS) |
           (parent.flags() & hostMemory);
}

void checkBufferSize(const Context& context, std::size_t bytes) {
    require(bytes != 0 && bytes <= context.maxAllocationBytes(), CL_INVALID_BUFFER_SIZE,
            "an allocation takes from 1 to {} bytes, not {}", context.maxAllocationBytes(), bytes);
}

bool fitsItsAllocation(Context& context, const void* start, std::size_t bytes) {
    const auto region = context.addresses().find(addressOf(start));
    return !region || bytes <= region->start + region->bytes - addressOf(start);
}

Memory& asBuffer(const Context& context, cl_mem handle) {
    auto& memory = within<Memory>(context, handle);
    require(memory.isBuffer(), CL_INVALID_MEM_OBJECT, "an image or a pipe was given for a buffer");
    return memory;
}

Place rangeIn(Memory& buffer, std::size_t offset, std::size_t bytes) {
    require(cappedSum(offset, bytes) <= buffer.bytes(), CL_INVALID_VALUE,
            "{} bytes at offset {} go past the end of a buffer of {}", bytes, offset, buffer.bytes());
    return {&buffer, {offset}};
}

Place onHost(const void* pointer, Layout layout) {
    requirePointer(pointer, "ptr");
    layout.address += addressOf(pointer);
    return {nullptr, layout};
}

void enqueueCopy(const Enqueue& enqueue, cl_command_type type, const Place& to, const Place& from,
                 const Extent& extent) {
    if (!to.memory)
        checkHostReads(*from.memory);
    else if (!from.memory)
        checkHostWrites(*to.memory);
    else
        require(!overlap(to, from, extent), CL_MEM_COPY_OVERLAP, "the source and the destination overlap");
    enqueue.submit<CopyAction>(type, enqueue.device(), to, from, extent);
}

Access mapAccess(cl_map_flags flags) {
    if (flags == CL_MAP_WRITE_INVALIDATE_REGION)
        return Access::Overwrite;
    require((flags & ~cl_map_flags{CL_MAP_READ | CL_MAP_WRITE}) == 0, CL_INVALID_VALUE,
            "{:#x} is not a valid set of map flags", flags);
    return flags == CL_MAP_READ ? Access::Read : Access::ReadWrite;
}

void* enqueueMap(const Enqueue& enqueue, cl_command_type type, cl_map_flags flags, const Place& place,
                 const Extent& extent) {
    Memory& memory = *place.memory;
    const Use use = useOf(place, extent, mapAccess(flags), nullptr);
    if (flags & CL_MAP_READ)
        checkHostReads(memory);
    if (flags & (CL_MAP_WRITE | CL_MAP_WRITE_INVALIDATE_REGION))
        checkHostWrites(memory);
    std::byte* pointer = pointerTo(memory.address(nullptr) + place.layout.address);
    enqueue.submit<MoveAction>(type, std::vector{use});
    memory.addMapping({pointer, {place.layout.address, place.layout.address + place.reach(extent)}, use.access});
    return pointer;
}

void enqueueUnmap(const Enqueue& enqueue, cl_command_type type, Memory& memory, const void* pointer) {
    const auto mapping = memory.takeMapping(pointer);
    require(mapping.has_value(), CL_INVALID_VALUE, "{} is not a mapping of this memory object", pointer);
    const bool mirrored = memory.storage().mirrored();
    std::vector<Use> uses;
    // A device may have read the range while it was mapped; from here on only the host's replica is current.
    if (mapping->access != Access::Read)
        uses.emplace_back(memory, mapping->range, mirrored ? Access::Overwrite : Access::ReadWrite, nullptr);
    // Any kernel may reach shared memory, so that goes back at once.
    if (mirrored)
        uses.emplace_back(memory, mapping->range, Access::ReadWrite, &enqueue.device());
    enqueue.submit<MoveAction>(type, std::move(uses));
}

void checkMigrationFlags(cl_mem_migration_flags flags) {
    checkBits(flags, CL_MIGRATE_MEM_OBJECT_HOST | CL_MIGRATE_MEM_OBJECT_CONTENT_UNDEFINED, "migration flags");
}

std::span<const std::byte> fillPattern(const void* pattern, std::size_t patternBytes, std::size_t offset,
                                       std::size_t bytes) {
    requirePointer(pattern, "pattern");
    require(std::has_single_bit(patternBytes) && patternBytes <= FillAction::maxPatternBytes, CL_INVALID_VALUE,
            "the pattern's size, {}, is not a power of two up to {}", patternBytes, FillAction::maxPatternBytes);
    require(offset % patternBytes == 0 && bytes % patternBytes == 0, CL_INVALID_VALUE,
            "the start {} and the size {} must be multiples of the pattern's size, {}", offset, bytes, patternBytes);
    return {static_cast<const std::byte*>(pattern), patternBytes};
}

extern "C" {

cl_int clRetainMemObject(cl_mem handle) {
    return retain<Memory>(handle);
}

cl_int clReleaseMemObject(cl_mem handle) {
    return release<Memory>(handle);
}

cl_int clGetMemObjectInfo(cl_mem handle, cl_mem_info query, size_t capacity, void* value, size_t* size) {
    return guard(handle, [&] { answer(as<Memory>(handle), {query, capacity, value, size}); });
}

cl_int clSetMemObjectDestructorCallback(cl_mem handle, DestructorCallbacks<cl_mem>::Function function, void* userData) {
    return guard(handle, [&] {
        auto& memory = as<Memory>(handle);
        require(function, CL_INVALID_VALUE, "pfn_notify is null");
        memory.destructorCallbacks().add(function, userData);
    });
}

cl_int clEnqueueUnmapMemObject(cl_command_queue queue, cl_mem handle, void* pointer, cl_uint waitCount,
                               const cl_event* waitList, cl_event* event) {
    return guard(queue, [&] {
        const Enqueue enqueue(queue, waitCount, waitList, event);
        auto& memory = within<Memory>(enqueue.context(), handle);
        enqueueUnmap(enqueue, CL_COMMAND_UNMAP_MEM_OBJECT, memory, pointer);
    });
}

cl_int clEnqueueMigrateMemObjects(cl_command_queue queue, cl_uint count, const cl_mem* handles,
                                  cl_mem_migration_flags flags, cl_uint waitCount, const cl_event* waitList,
                                  cl_event* event) {
    return guard(queue, [&] {
        const Enqueue enqueue(queue, waitCount, waitList, event);
        checkMigrationFlags(flags);
        Device* target = (flags & CL_MIGRATE_MEM_OBJECT_HOST) ? nullptr : &enqueue.device();
        const Access access = (flags & CL_MIGRATE_MEM_OBJECT_CONTENT_UNDEFINED) ? Access::Overwrite : Access::Read;
        std::vector<Use> uses;
        for (cl_mem handle : nonEmptyListOf(count, handles, "mem_objects"))
            if (auto& memory = within<Memory>(enqueue.context(), handle); !memory.storage().mirrored())
                uses.emplace_back(memory, access, target);
        enqueue.submit<MoveAction>(CL_COMMAND_MIGRATE_MEM_OBJECTS, std::move(uses));
    });
}

} // extern "C"

} // namespace weft::api

// The checks and commands that buffers and images share.
#pragma once

#include "api/enqueue.hpp"
#include "core/memory.hpp"

#include <vector>

namespace weft::api {

void checkMemoryFlags(cl_mem_flags flags);
/// Also checks that the flags and the host pointer agree.
void checkCreationFlags(cl_mem_flags flags, const void* hostPointer);
/// The flags of a view of `parent`: its own, which must not allow more, and those that it inherits.
cl_mem_flags viewFlags(const Memory& parent, cl_mem_flags flags);
void checkBufferSize(const Context& context, std::size_t bytes);

/// False if the range starts in a shared allocation and goes past its end.
bool fitsItsAllocation(Context& context, const void* start, std::size_t bytes);

Memory& asBuffer(const Context& context, cl_mem handle);
/// Fails unless the range lies within the buffer.
Place rangeIn(Memory& buffer, std::size_t offset, std::size_t bytes);
/// The application's memory, where `pointer` plus the layout's address is the box's start.
Place onHost(const void* pointer, Layout layout = {});

/// Enqueues a read, a write or a copy, if the objects' flags allow it and the boxes do not overlap.
void enqueueCopy(const Enqueue& enqueue, cl_command_type type, const Place& to, const Place& from,
                 const Extent& extent);
/// Enqueues a mapping, and returns where the box starts on the host.
void* enqueueMap(const Enqueue& enqueue, cl_command_type type, cl_map_flags flags, const Place& place,
                 const Extent& extent);

Access mapAccess(cl_map_flags flags);
void enqueueUnmap(const Enqueue& enqueue, cl_command_type type, Memory& memory, const void* pointer);
void checkMigrationFlags(cl_mem_migration_flags flags);
/// A pattern for a fill of `bytes` from `offset`.
std::span<const std::byte> fillPattern(const void* pattern, std::size_t patternBytes, std::size_t offset,
                                       std::size_t bytes);

} // namespace weft::api

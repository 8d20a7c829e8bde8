#include "core/bounds.hpp"

namespace weft::core {
namespace {

using compiler::check::Bounds;

Bounds within(Address start, std::size_t bytes, cl_mem_flags flags = 0) {
    return {.start = start,
            .readable = (flags & CL_MEM_WRITE_ONLY) != 0 ? 0 : bytes,
            .writable = (flags & CL_MEM_READ_ONLY) != 0 ? 0 : bytes};
}

} // namespace

std::vector<Bounds> boundsOfArguments(const Kernel& kernel, Device& device) {
    std::vector<Bounds> bounds;
    std::size_t localBytes = kernel.on(device).info->localBytes;
    for (const Kernel::Argument& argument : kernel.arguments()) {
        if (const Memory* memory = argument.memory) {
            bounds.push_back(within(memory->address(&device), memory->bytes(), memory->flags()));
        } else if (argument.pointer != 0) {
            const std::optional<Region> region = kernel.context().addresses().find(argument.pointer);
            bounds.push_back(region ? within(region->start, region->bytes) : Bounds{});
        } else {
            const ByteRange place = appendLocal(localBytes, argument.localBytes);
            bounds.push_back(within(place.begin, argument.localBytes));
            localBytes = place.end;
        }
    }
    return bounds;
}

} // namespace weft::core

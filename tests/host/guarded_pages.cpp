#include "host/guarded_pages.hpp"

#include <sys/mman.h>
#include <system_error>

namespace host {
namespace {

constexpr size_t guardBytes = 1 << 20;

std::byte* mapBetweenGuards(size_t bytes) {
    void* all = mmap(nullptr, bytes + (2 * guardBytes), PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (all == MAP_FAILED || mprotect(static_cast<std::byte*>(all) + guardBytes, bytes, PROT_READ | PROT_WRITE) != 0)
        throw std::system_error(errno, std::generic_category(), "mapping guarded pages");
    return static_cast<std::byte*>(all) + guardBytes;
}

} // namespace

GuardedPages::GuardedPages(size_t bytes) : bytes_(bytes), data_(mapBetweenGuards(bytes)) {}

GuardedPages::~GuardedPages() {
    munmap(data_ - guardBytes, bytes_ + (2 * guardBytes));
}

Memory GuardedPages::buffer(cl_context context) const {
    return create<Memory>(clCreateBuffer, context, CL_MEM_USE_HOST_PTR, bytes_, data_);
}

} // namespace host

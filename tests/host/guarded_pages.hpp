#pragma once

#include "host/handle.hpp"

namespace host {

/// Zeroed whole pages between two that cannot be touched, so that a CPU kernel's stray access faults.
class GuardedPages {
public:
    /// The size is a multiple of the page size.
    explicit GuardedPages(size_t bytes);
    GuardedPages(const GuardedPages&) = delete;
    GuardedPages& operator=(const GuardedPages&) = delete;
    ~GuardedPages();

    std::byte* data() const { return data_; }
    /// A buffer that uses these pages. It must not outlive them.
    Memory buffer(cl_context context) const;

private:
    size_t bytes_;
    std::byte* data_;
};

} // namespace host

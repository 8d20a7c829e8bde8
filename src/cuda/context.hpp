#pragma once

#include "cuda/driver.hpp"
#include "cuda/exit_gate.hpp"

#include <mutex>

namespace weft::cuda {

/// Weft's own CUDA context on one GPU, created on first use. It is not the primary context, so a kernel that faults
/// does no harm to the application's own use of CUDA.
class Context {
public:
    explicit Context(int device) : device_(device) {}

    [[nodiscard]] int attribute(Attribute name) const;

    /// Makes the context current on this thread for a scope, and then restores the application's.
    class Current {
    public:
        explicit Current(Context& context);
        Current(const Current&) = delete;
        Current& operator=(const Current&) = delete;
        ~Current();

    private:
        ExitPass pass_;
    };

    /// Gives back a resource. That fails only after a fault or during exit, when the resource is gone anyway.
    template <typename Handle>
    void destroy(Status (*function)(Handle), Handle handle) const noexcept {
        const ExitPass pass;
        if (!pass.granted() || driver().pushContext(handle_) != Status::Success)
            return;
        function(handle);
        pop();
    }

private:
    static void pop() noexcept;

    int device_;
    std::once_flag created_;
    ContextHandle handle_ = nullptr;
};

/// Owns one of a context's resources.
template <typename Handle, Status (*Driver::*destructor)(Handle)>
class Owned {
public:
    explicit Owned(const Context& context) : context_(context) {}
    Owned(const Owned&) = delete;
    Owned& operator=(const Owned&) = delete;
    ~Owned() {
        if (handle_)
            context_.destroy(driver().*destructor, handle_);
    }

    [[nodiscard]] Handle get() const { return handle_; }
    /// For the call that creates it.
    Handle* out() { return &handle_; }

private:
    const Context& context_;
    Handle handle_{};
};

using OwnedStream = Owned<StreamHandle, &Driver::destroyStream>;
using OwnedEvent = Owned<EventHandle, &Driver::destroyEvent>;
using OwnedLink = Owned<LinkHandle, &Driver::destroyLink>;
using OwnedModule = Owned<ModuleHandle, &Driver::unloadModule>;

} // namespace weft::cuda

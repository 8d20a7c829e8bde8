#pragma once

#include "host/handle.hpp"

namespace host {

/// An empty local size is left to the driver, and an empty offset is zero.
struct Range {
    std::vector<size_t> global = {};
    std::vector<size_t> local = {};
    std::vector<size_t> offset = {};
};

/// A kernel argument that asks for local memory.
struct Local {
    size_t bytes;
};

/// A kernel, with the queue that launches it.
class Kernel : public KernelHandle {
public:
    /// An empty name stands for the program's only kernel.
    Kernel(Queue queue, cl_program program, const std::string& name = {});

    /// Takes a memory object, a sampler, Local, or a value of exactly the parameter's type.
    template <typename T>
    void setArgument(cl_uint index, const T& value) const {
        if constexpr (std::is_same_v<T, Local>)
            check(clSetKernelArg(*this, index, value.bytes, nullptr));
        else if constexpr (requires { value.address(); })
            check(clSetKernelArg(*this, index, sizeof(void*), static_cast<const void*>(value.address())));
        else
            check(clSetKernelArg(*this, index, sizeof(T), static_cast<const void*>(&value)));
    }

    template <typename... Arguments>
    void setArguments(const Arguments&... arguments) const {
        [[maybe_unused]] cl_uint index = 0;
        (setArgument(index++, arguments), ...);
    }

    void enqueue(const Range& range, cl_event* event = nullptr) const;

    /// Sets the arguments, launches, and waits. Throws if the command fails.
    template <typename... Arguments>
    void run(const Range& range, const Arguments&... arguments) const {
        setArguments(arguments...);
        Event event;
        enqueue(range, event.out());
        check(clWaitForEvents(1, event.address()));
    }

    /// The most work-items that a group of this kernel may have.
    size_t maxGroupSize() const;

private:
    Queue queue_;
};

} // namespace host

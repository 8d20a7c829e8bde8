// OpenCL's error codes as exceptions, and its objects as values that own a reference.
#pragma once

#include <CL/cl.h>

#include <source_location>
#include <stdexcept>
#include <string>
#include <utility>
#include <vector>

namespace host {

/// The name of a status, such as "CL_INVALID_VALUE".
std::string statusName(cl_int status);

class Error : public std::runtime_error {
public:
    Error(cl_int status, const std::string& message)
        : std::runtime_error(statusName(status) + ": " + message), status_(status) {}

    cl_int status() const { return status_; }

private:
    cl_int status_;
};

/// Throws Error unless the status is CL_SUCCESS.
void check(cl_int status, std::source_location caller = std::source_location::current());

template <typename Raw, cl_int (*Retain)(Raw), cl_int (*Release)(Raw)>
class Handle {
public:
    Handle() = default;
    /// Takes over the reference that a clCreate function returned.
    explicit Handle(Raw raw) : raw_(raw) {}
    Handle(const Handle& other) : raw_(other.raw_) {
        if (raw_)
            Retain(raw_);
    }
    Handle(Handle&& other) noexcept : raw_(std::exchange(other.raw_, nullptr)) {}
    Handle& operator=(Handle other) noexcept {
        std::swap(raw_, other.raw_);
        return *this;
    }
    ~Handle() {
        if (raw_)
            Release(raw_);
    }

    operator Raw() const { return raw_; }
    Raw get() const { return raw_; }
    /// For a list of one, such as a wait list.
    const Raw* address() const { return &raw_; }
    /// For a function that returns an object through a pointer. Releases the present one.
    Raw* out() {
        *this = Handle();
        return &raw_;
    }

private:
    Raw raw_ = nullptr;
};

using Context = Handle<cl_context, clRetainContext, clReleaseContext>;
using Queue = Handle<cl_command_queue, clRetainCommandQueue, clReleaseCommandQueue>;
using Memory = Handle<cl_mem, clRetainMemObject, clReleaseMemObject>;
using Sampler = Handle<cl_sampler, clRetainSampler, clReleaseSampler>;
using Program = Handle<cl_program, clRetainProgram, clReleaseProgram>;
using KernelHandle = Handle<cl_kernel, clRetainKernel, clReleaseKernel>;
using Event = Handle<cl_event, clRetainEvent, clReleaseEvent>;

/// Calls a function whose last parameter receives a status: `create<Event>(clCreateUserEvent, context)`.
template <typename Result, typename Function, typename... Arguments>
Result create(Function function, const Arguments&... arguments) {
    cl_int status = CL_SUCCESS;
    Result result(function(arguments..., &status));
    if (status != CL_SUCCESS)
        throw Error(status, std::source_location::current().function_name());
    return result;
}

/// Calls any clGet*Info function for a value, a std::string or a std::vector:
/// `info<std::string>(clGetProgramBuildInfo, program, device, CL_PROGRAM_BUILD_LOG)`.
template <typename T, typename Function, typename... Arguments>
T info(Function function, const Arguments&... arguments) {
    T value{};
    size_t size = 0;
    if constexpr (requires { value.resize(0); }) {
        check(function(arguments..., 0, nullptr, &size));
        value.resize(size / sizeof(typename T::value_type));
        if (size != 0)
            check(function(arguments..., size, static_cast<void*>(value.data()), nullptr));
        if constexpr (std::is_same_v<T, std::string>)
            value.resize(std::char_traits<char>::length(value.c_str()));
    } else {
        check(function(arguments..., sizeof(T), static_cast<void*>(&value), &size));
        if (size != sizeof(T))
            throw Error(CL_INVALID_VALUE, "a query returned " + std::to_string(size) + " bytes, not its type's size");
    }
    return value;
}

} // namespace host

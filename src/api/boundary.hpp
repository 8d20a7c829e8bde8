// The C boundary: handles become objects, and exceptions become error codes.
#pragma once

#include "core/context.hpp"
#include "core/object.hpp"
#include "support/error.hpp"
#include "support/newer_api.hpp"

#include <algorithm>
#include <span>
#include <vector>

namespace weft::api {

using namespace core;

/// Whether `handle` is Weft's, and of the kind whose error code is `kind`.
inline bool isHandle(const void* handle, cl_int kind) {
    const auto* header = static_cast<const HandleHeader*>(handle);
    return header && header->dispatch == dispatchTable && header->kind == kind;
}

[[noreturn]] void failHandle(const void* handle, cl_int kind, cl_int code);

/// The object behind a handle. A bad one fails with its kind's own code, unless another is given.
template <typename T>
T& as(typename T::Handle handle, cl_int code = T::invalid) {
    if (!isHandle(handle, T::invalid)) [[unlikely]]
        failHandle(handle, T::invalid, code);
    return *static_cast<T*>(reinterpret_cast<HandleHeader*>(handle));
}

/// As as(), for an object that must belong to `context`.
template <typename T>
T& within(const Context& context, typename T::Handle handle, cl_int code = T::invalid) {
    T& object = as<T>(handle, code);
    require(&object.context() == &context, CL_INVALID_CONTEXT, "the object at {} belongs to another context",
            static_cast<const void*>(handle));
    return object;
}

inline Device& deviceIn(const Context& context, cl_device_id handle) {
    auto& device = as<Device>(handle);
    require(context.has(device), CL_INVALID_DEVICE, "the device is not in the context");
    return device;
}

/// Gives the application its reference to an object.
template <typename T>
T::Handle publish(const Ref<T>& object) {
    object->retainForUser();
    return object->handle();
}

/// Explains a failure, in the log and to the context of `subject`. Returns its code.
cl_int reportFailure(const char* function, const void* subject, const Error& error) noexcept;
/// The same for the exception being handled. It throws that again to learn its type, which doubles the time.
cl_int reportFailure(const char* function, const void* subject) noexcept;

/// Runs the body of an entry point that returns a status. `subject` is a handle, valid or not, that tells which
/// context should hear of a failure.
template <typename Body>
cl_int guard(const void* subject, Body body, const char* function = __builtin_FUNCTION()) noexcept {
    try {
        body();
        return CL_SUCCESS;
    } catch (const Error& error) {
        return reportFailure(function, subject, error);
    } catch (...) {
        return reportFailure(function, subject);
    }
}

/// The same, for an entry point that returns a handle or a pointer.
template <typename Body>
auto guard(const void* subject, cl_int* status, Body body, const char* function = __builtin_FUNCTION()) noexcept {
    decltype(body()) result = nullptr;
    const cl_int code = guard(subject, [&] { result = body(); }, function);
    if (status)
        *status = code;
    return result;
}

/// A guard for an entry point during which callbacks may run, and release its object. The body gets that object, which
/// lives until any failure has been reported.
template <typename T, typename Body>
cl_int guardHolding(typename T::Handle handle, Body body, const char* function = __builtin_FUNCTION()) noexcept {
    Ref<T> held;
    return guard(handle, [&] { body(*(held = &as<T>(handle))); }, function);
}

template <typename T>
cl_int retain(typename T::Handle handle, const char* function = __builtin_FUNCTION()) {
    return guard(handle, [&] { as<T>(handle).retainForUser(); }, function);
}

template <typename T>
cl_int release(typename T::Handle handle, const char* function = __builtin_FUNCTION()) {
    const auto body = [&] {
        const T& object = as<T>(handle);
        require(object.userReferences() != 0, T::invalid, "every reference has been released already");
        object.releaseForUser();
    };
    return guard(handle, body, function);
}

inline void requirePointer(const void* pointer, const char* name, cl_int code = CL_INVALID_VALUE) {
    require(pointer != nullptr, code, "{} is null", name);
}

inline void checkBits(cl_bitfield bits, cl_bitfield known, const char* name) {
    require((bits & ~known) == 0, CL_INVALID_VALUE, "the {} {:#x} have unknown bits", name, bits);
}

/// A list that is given as a count and a pointer. It may be empty only if the pointer is null.
template <typename T>
std::span<T> listOf(cl_uint count, T* items, const char* name, cl_int code = CL_INVALID_VALUE) {
    require((count == 0) == (items == nullptr), code, "{} is {}null, but its length is {}", name, items ? "not " : "",
            count);
    return {items, count};
}

template <typename T>
std::span<T> nonEmptyListOf(cl_uint count, T* items, const char* name) {
    require(count != 0, CL_INVALID_VALUE, "{} is empty", name);
    return listOf(count, items, name);
}

template <typename Function>
void checkCallback(Function function, const void* userData) {
    require(function || !userData, CL_INVALID_VALUE, "user_data is given without a callback");
}

/// Visits each name and value of a zero-terminated list; `visit` says whether it knows the name. An unknown or
/// repeated name fails with `code`. Returns the list as the object must report it.
template <typename T, typename Visit>
std::vector<T> readProperties(const T* list, cl_int code, Visit visit) {
    if (!list)
        return {};
    const T* entry = list;
    for (; *entry != 0; entry += 2) {
        for (const T* earlier = list; earlier != entry; earlier += 2)
            require(*earlier != *entry, code, "the property {:#x} is given twice", *entry);
        require(visit(entry[0], entry[1]), code, "the property {:#x} is not supported", *entry);
    }
    return {list, entry + 1};
}

} // namespace weft::api

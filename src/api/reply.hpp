#pragma once

#include "support/error.hpp"

#include <CL/cl.h>

#include <cstring>
#include <ranges>
#include <span>
#include <string>
#include <type_traits>
#include <vector>

namespace weft::api {

/// Where a clGet*Info function puts its answer.
class Reply {
public:
    Reply(cl_uint query, std::size_t capacity, void* value, std::size_t* size)
        : query_(query), capacity_(capacity), value_(value), size_(size) {}

    [[nodiscard]] cl_uint query() const { return query_; }

    /// The type is always spelled out, as it is the specification's choice.
    template <typename T>
    void as(const std::type_identity_t<T>& answer) const {
        bytes(static_cast<const void*>(&answer), sizeof(T));
    }

    template <std::ranges::contiguous_range Items>
    void list(const Items& items) const {
        bytes(static_cast<const void*>(std::ranges::data(items)), std::span(items).size_bytes());
    }

    void text(const std::string& answer) const { bytes(answer.c_str(), answer.size() + 1); }
    void nothing() const { bytes(nullptr, 0); }
    [[noreturn]] void unknown() const { fail(CL_INVALID_VALUE, "the query {:#x} is unknown", query_); }

    /// For an answer that the caller writes in place. Null if only its size is wanted.
    void* reserve(std::size_t size) const {
        require(!value_ || capacity_ >= size, CL_INVALID_VALUE,
                "the answer to the query {:#x} takes {} bytes, and there is room for {}", query_, size, capacity_);
        if (size_)
            *size_ = size;
        return value_;
    }

private:
    void bytes(const void* answer, std::size_t size) const {
        if (void* place = reserve(size); place && size != 0)
            std::memcpy(place, answer, size);
    }

    cl_uint query_;
    std::size_t capacity_;
    void* value_;
    std::size_t* size_;
};

/// The names of `items`, with `separator` between them.
template <typename Items>
std::string joinNames(const Items& items, char separator) {
    std::string names;
    for (const auto& item : items) {
        if (!names.empty())
            names += separator;
        names += item.name;
    }
    return names;
}

/// The handles of objects that are held by pointer or by Ref.
template <typename Objects>
auto handlesOf(const Objects& objects) {
    std::vector<decltype(objects[0]->handle())> handles;
    handles.reserve(objects.size());
    for (const auto& object : objects)
        handles.push_back(object->handle());
    return handles;
}

} // namespace weft::api

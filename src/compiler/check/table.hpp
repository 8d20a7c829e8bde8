// What reports say about a checked kernel. It is part of the kernel's code, and is read only when a fault is found.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace weft::compiler::check {

/// Memory that a pointer may not leave: an argument's, or a variable.
struct Object {
    static constexpr std::uint64_t none = UINT64_MAX;

    /// Such as "the global argument 'out'".
    std::string name;
    /// An argument's index, whose Bounds then hold in place of `bytes`.
    std::uint64_t argument = none;
    std::uint64_t bytes = 0;
    /// Where a local variable starts in local memory.
    std::uint64_t localStart = none;
    bool local = false;
    bool constant = false;
};

/// The objects that every table starts with.
enum CommonObject : std::uint8_t { UnknownMemory, NullPointer, AllLocalMemory, CommonObjects };

/// An access or a barrier.
struct Site {
    /// Site 0 stands for the end of the kernel.
    static constexpr std::uint32_t end = 0;

    bool writes = false;
    std::uint64_t alignment = 1;
    /// Such as "<source>:4:9".
    std::string place;
    /// The text of that line, and the calls that lead to it, as lines of a report that each start with a newline.
    std::string context;
};

struct Table {
    std::string kernel;
    /// Tells this kernel from its namesakes in other programs.
    std::string program;
    std::vector<Object> objects;
    std::vector<Site> sites;

    [[nodiscard]] std::string bytes() const;
    /// Reads what bytes() gave, from where it lies.
    static Table at(const void* bytes);
};

} // namespace weft::compiler::check

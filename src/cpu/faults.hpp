// Catching a kernel's faults, while passing every other signal to whoever handled it before.
#pragma once

#include "support/function_ref.hpp"

#include <cstddef>
#include <optional>
#include <span>

namespace weft::cpu {

struct Fault {
    int signal = 0;
    /// What was accessed, or the instruction that trapped.
    const void* address = nullptr;
};

/// Calls `kernel`, and abandons it if it faults. Nothing is unwound, so it must own no resources.
/// The first call installs the process's handlers.
std::optional<Fault> catchFaults(FunctionRef<void()> kernel);

/// Leaves the kernel that this thread is running, as if it had trapped.
[[noreturn]] void abandonKernel();

/// Lends the calling thread a stack for signals, unless it has one, so that an overflowing kernel can be caught too.
class SignalStack {
public:
    explicit SignalStack(std::span<std::byte> memory);
    SignalStack(const SignalStack&) = delete;
    SignalStack& operator=(const SignalStack&) = delete;
    ~SignalStack();

private:
    void* memory_;
};

} // namespace weft::cpu

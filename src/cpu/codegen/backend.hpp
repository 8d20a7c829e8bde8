#pragma once

#include "builtins/abi.h"
#include "core/variants.hpp"
#include "cpu/codegen/pending_sums.hpp"

#include <cstddef>
#include <cstdint>

namespace weft::cpu {

/// A variant as the CPU runs it. A launch is a row of independent units: groups, or blocks of merged groups.
class Code : public core::Code {
public:
    [[nodiscard]] virtual std::uint64_t units(const compiler::Launch& launch) const = 0;
    /// Working memory that each thread needs for this launch: local memory, and private data.
    [[nodiscard]] virtual std::size_t scratchBytes(const WeftLaunch& launch) const = 0;
    /// Whether groups may wait for earlier ones, so that threads must take units singly and in rising order.
    [[nodiscard]] virtual bool ordered() const = 0;
    /// How many of the `available` threads should take part.
    [[nodiscard]] virtual unsigned threads(unsigned available) const = 0;
    /// Runs units [begin, end) in the default floating-point mode, on a stack of at least `kernelStackBytes`.
    /// `scratch` is aligned to 128 bytes.
    virtual void run(const compiler::Launch& launch, std::byte* scratch, PendingSums* sums, std::uint64_t begin,
                     std::uint64_t end) const = 0;
    /// Whether run() needs a PendingSums, which each thread must flush once it has no more units.
    [[nodiscard]] virtual bool defersSums() const = 0;
};

inline constexpr std::size_t kernelStackBytes = std::size_t{8} << 20;

/// The code generator for this machine; its codes are cpu::Code. Asking for it does not initialise LLVM.
const core::Backend& backend();

/// The width in bytes of the vector registers that kernels use.
unsigned vectorBytes();

} // namespace weft::cpu

// Programs in SPIR-V. Khronos's translator, llvm-spirv, turns them into LLVM's IR in a process of its own.
#pragma once

#include "compiler/build.hpp"

#include <cstddef>
#include <cstdint>
#include <map>

namespace weft::compiler {

struct SpirvTranslator {
    /// Empty if none is installed.
    std::string path;
    /// It reads SPIR-V 1.0 and the versions after it, this many in all.
    unsigned versions = 0;
};

/// Looks for it once, and starts nothing.
const SpirvTranslator& spirvTranslator();

/// A module and the values chosen for its specialization constants.
class SpirvModule {
public:
    /// Throws CL_INVALID_VALUE unless the bytes divide into SPIR-V's instructions. Building checks the rest.
    explicit SpirvModule(std::string_view bytes);

    /// Throws CL_INVALID_SPEC_ID, or CL_INVALID_VALUE if the size is not the constant's.
    void specialize(std::uint32_t id, std::span<const std::byte> value);

    /// The module with those values as its defaults, in the host's byte order.
    [[nodiscard]] std::string_view bytes() const;

private:
    struct Constant {
        std::size_t instruction; ///< The index of its first word.
        std::size_t bytes;
        bool isSigned;
    };

    std::vector<std::uint32_t> words_;
    std::multimap<std::uint32_t, Constant> constants_;
};

/// Validates and translates SpirvModule::bytes(). Bad options throw CL_INVALID_COMPILER_OPTIONS.
Built translate(std::string_view spirv, std::string_view options, const Dialect& dialect);

} // namespace weft::compiler

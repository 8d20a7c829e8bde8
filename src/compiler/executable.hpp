#pragma once

#include "compiler/kernel_info.hpp"

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

namespace llvm {
class Function;
class LLVMContext;
class Module;
} // namespace llvm

namespace weft::compiler {

/// Where program-scope variables stand in their one allocation.
struct GlobalsLayout {
    /// One for each global variable of the module, in order; empty for a variable that lives elsewhere.
    std::vector<std::optional<std::uint64_t>> offsets;
    std::uint64_t bytes = 0;
};

struct ProgramKernels {
    /// Those that the application sees.
    std::vector<KernelInfo> entries;
    std::vector<KernelInfo> blocks;
    std::vector<KernelInfo> constructors;
};

/// A complete program in neutral form. It is immutable, so any thread may use it.
class Executable {
public:
    /// Throws CL_BUILD_PROGRAM_FAILURE, with the text for the build log, if the program calls an undefined function,
    /// recurses or is past a limit.
    explicit Executable(std::string bitcode);

    [[nodiscard]] const std::string& bitcode() const { return bitcode_; }
    [[nodiscard]] std::span<const KernelInfo> kernels() const { return kernels_.entries; }
    /// What kernels can enqueue. Their arguments are all local, and a block's literal follows its launch block.
    [[nodiscard]] std::span<const KernelInfo> blocks() const { return kernels_.blocks; }
    /// Those that construct C++'s program-scope objects: each must run once, in order, as one work-item.
    [[nodiscard]] std::span<const KernelInfo> constructors() const { return kernels_.constructors; }

    /// The size of the allocation that holds the program-scope variables; zero if there are none.
    [[nodiscard]] std::size_t globalsBytes() const { return globals_.bytes; }
    /// That allocation's first contents, were it at `address` on the device.
    [[nodiscard]] std::vector<std::byte> initialGlobals(std::uint64_t address) const;

    /// A spir64 module for one kernel, with its built-ins linked and nothing inlined or optimised.
    ///
    /// Its one external definition is `void @weft.kernel()`, which loads the arguments from __weft_launch(). It
    /// declares only LLVM's intrinsics and builtins/primitives.h. Its global variables are all constants: local
    /// variables are offsets from __weft_local_memory(), and program-scope ones from WeftLaunch::globals. Images,
    /// samplers and events are plain pointers or integers, and all functions use the C calling convention.
    ///
    /// `annotate` gets the kernel while the module holds only the program's own code, with all its debug information.
    [[nodiscard]] std::unique_ptr<llvm::Module> extract(
        const KernelInfo& kernel, llvm::LLVMContext& context,
        const std::function<void(llvm::Function&)>& annotate = [](llvm::Function&) {}) const;

private:
    std::string bitcode_;
    ProgramKernels kernels_;
    GlobalsLayout globals_;
};

} // namespace weft::compiler

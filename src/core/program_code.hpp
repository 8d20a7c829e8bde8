#pragma once

#include "compiler/executable.hpp"
#include "core/variants.hpp"

#include <list>
#include <memory>
#include <mutex>
#include <string_view>
#include <unordered_map>

namespace weft::core {

class Device;

/// An executable and its kernels' variants on one device. It holds none of a program's variables, so programs with the
/// same bitcode can share it. Thread-safe.
class ProgramCode {
public:
    /// Throws CL_BUILD_PROGRAM_FAILURE if a kernel needs what the device lacks.
    ProgramCode(const Device& device, std::shared_ptr<const compiler::Executable> executable);

    [[nodiscard]] const std::shared_ptr<const compiler::Executable>& executable() const { return executable_; }
    /// Null if there is no such kernel.
    [[nodiscard]] const compiler::KernelInfo* find(std::string_view name) const;
    Variants& variants(const compiler::KernelInfo& kernel);

private:
    const Backend& backend_;
    std::shared_ptr<const compiler::Executable> executable_;
    std::unordered_map<std::string_view, const compiler::KernelInfo*> kernels_;
    std::mutex mutex_;
    std::unordered_map<const compiler::KernelInfo*, Variants> variants_;
};

/// The code of a device's latest small programs, for applications that build the same one again and again. Thread-safe.
class RecentPrograms {
public:
    /// Null if it is not here.
    std::shared_ptr<ProgramCode> find(std::string_view bitcode);
    void add(std::shared_ptr<ProgramCode> code);

private:
    std::mutex mutex_;
    /// The latest is first.
    std::list<std::shared_ptr<ProgramCode>> programs_;
};

} // namespace weft::core

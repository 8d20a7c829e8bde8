#pragma once

#include "compiler/executable.hpp"
#include "core/device.hpp"
#include "core/variants.hpp"

#include <memory>
#include <mutex>
#include <string_view>
#include <unordered_map>
#include <vector>

namespace weft::core {

/// An executable on one device, with the state that all its kernel objects and launches share. Thread-safe.
class DeviceProgram final : public Counted {
public:
    /// Throws CL_BUILD_PROGRAM_FAILURE if a kernel needs what the device lacks.
    DeviceProgram(Device& device, std::shared_ptr<const compiler::Executable> executable);

    [[nodiscard]] const compiler::Executable& executable() const { return *executable_; }
    /// Null if there is no such kernel.
    [[nodiscard]] const compiler::KernelInfo* find(std::string_view name) const;
    Variants& variants(const compiler::KernelInfo& kernel);

    /// The address of the program-scope variables, which are made on first use; zero if there are none.
    Address globals() { return globalsBytes_ == 0 ? 0 : placeGlobals(); }

private:
    Address placeGlobals();
    void construct(const compiler::KernelInfo& constructor, Address globals);

    Ref<Device> device_;
    std::shared_ptr<const compiler::Executable> executable_;
    std::size_t globalsBytes_;
    std::unordered_map<std::string_view, const compiler::KernelInfo*> kernels_;

    std::mutex mutex_;
    std::unordered_map<const compiler::KernelInfo*, Variants> variants_;
    std::mutex globalsMutex_;
    Allocation globals_;
};

} // namespace weft::core

#pragma once

#include "core/device.hpp"
#include "core/program_code.hpp"

#include <memory>
#include <mutex>
#include <string_view>

namespace weft::core {

/// An executable on one device, with the state that all its kernel objects and launches share. Thread-safe.
class DeviceProgram final : public Counted {
public:
    DeviceProgram(Device& device, std::shared_ptr<ProgramCode> code);

    [[nodiscard]] const compiler::Executable& executable() const { return *code_->executable(); }
    /// Null if there is no such kernel.
    [[nodiscard]] const compiler::KernelInfo* find(std::string_view name) const { return code_->find(name); }
    Variants& variants(const compiler::KernelInfo& kernel) { return code_->variants(kernel); }

    /// The address of the program-scope variables, which are made on first use; zero if there are none.
    Address globals() { return globalsBytes_ == 0 ? 0 : placeGlobals(); }

private:
    Address placeGlobals();
    void construct(const compiler::KernelInfo& constructor, Address globals);

    Ref<Device> device_;
    std::shared_ptr<ProgramCode> code_;
    std::size_t globalsBytes_;
    std::mutex globalsMutex_;
    Allocation globals_;
};

} // namespace weft::core

#include "core/device_program.hpp"

namespace weft::core {

DeviceProgram::DeviceProgram(Device& device, std::shared_ptr<const compiler::Executable> executable)
    : device_(&device), executable_(std::move(executable)), globalsBytes_(executable_->globalsBytes()) {
    for (const compiler::KernelInfo& kernel : executable_->kernels())
        kernels_.emplace(kernel.name, &kernel);
}

const compiler::KernelInfo* DeviceProgram::find(std::string_view name) const {
    const auto found = kernels_.find(name);
    return found == kernels_.end() ? nullptr : found->second;
}

Variants& DeviceProgram::variants(const compiler::KernelInfo& kernel) {
    const std::scoped_lock lock(mutex_);
    return variants_.try_emplace(&kernel, executable_, kernel, device_->backend()).first->second;
}

Address DeviceProgram::placeGlobals() {
    const std::scoped_lock lock(mutex_);
    if (!globals_) {
        Allocation fresh = device_->heap().allocate(globalsBytes_);
        const std::vector<std::byte> contents = executable_->initialGlobals(fresh.address());
        device_->transfer(
            {Direction::HostToDevice, {fresh.address()}, {addressOf(contents.data())}, {contents.size()}});
        globals_ = std::move(fresh);
    }
    return globals_.address();
}

} // namespace weft::core

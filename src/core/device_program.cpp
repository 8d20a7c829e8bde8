#include "core/device_program.hpp"

#include "core/features.hpp"
#include "core/printf_buffer.hpp"
#include "core/range.hpp"
#include "support/error.hpp"

#include <algorithm>

namespace weft::core {

DeviceProgram::DeviceProgram(Device& device, std::shared_ptr<const compiler::Executable> executable)
    : device_(&device), executable_(std::move(executable)), globalsBytes_(executable_->globalsBytes()) {
    for (const compiler::KernelInfo& kernel : executable_->kernels()) {
        const bool needs =
            kernel.enqueuerOffset != 0 || std::ranges::any_of(kernel.arguments, [](const auto& argument) {
                return argument.isPipe() || argument.isQueue;
            });
        require(!needs || hasPipesAndDeviceQueues(device.info()), CL_BUILD_PROGRAM_FAILURE,
                "error: kernel '{}' needs pipes or device-side enqueue, which this device lacks", kernel.name);
        kernels_.emplace(kernel.name, &kernel);
    }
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
    const std::scoped_lock lock(globalsMutex_);
    if (!globals_) {
        Allocation fresh = device_->heap().allocate(globalsBytes_);
        const std::vector<std::byte> contents = executable_->initialGlobals(fresh.address());
        device_->transfer(
            {Direction::HostToDevice, {fresh.address()}, {addressOf(contents.data())}, {contents.size()}});
        for (const compiler::KernelInfo& constructor : executable_->constructors())
            construct(constructor, fresh.address());
        globals_ = std::move(fresh);
    }
    return globals_.address();
}

void DeviceProgram::construct(const compiler::KernelInfo& constructor, Address globals) {
    const std::unique_ptr<Stream> stream = device_->createStream();
    const PrintfBuffer output(*device_);
    output.reset(*stream);
    forEachPart({}, device_->info(), [&](const WeftLaunch& geometry) {
        alignas(baseAlignment) WeftLaunch header = geometry;
        header.local_bytes = constructor.localBytes;
        header.globals = globals;
        header.printf_buffer = output.address();
        const compiler::Launch launch{.block = std::as_bytes(std::span(&header, 1))};
        stream->launch(*variants(constructor).provide(launch).code, launch);
    });
    stream->synchronize();
    output.print();
}

} // namespace weft::core

#include "core/device_program.hpp"

#include "core/printf_buffer.hpp"
#include "core/range.hpp"

namespace weft::core {

DeviceProgram::DeviceProgram(Device& device, std::shared_ptr<ProgramCode> code)
    : device_(&device), code_(std::move(code)), globalsBytes_(executable().globalsBytes()) {}

Address DeviceProgram::placeGlobals() {
    const std::scoped_lock lock(globalsMutex_);
    if (!globals_) {
        Allocation fresh = device_->heap().allocate(globalsBytes_);
        const std::vector<std::byte> contents = executable().initialGlobals(fresh.address());
        device_->transfer(
            {Direction::HostToDevice, {fresh.address()}, {addressOf(contents.data())}, {contents.size()}});
        for (const compiler::KernelInfo& constructor : executable().constructors())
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

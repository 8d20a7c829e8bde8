#include "cpu/stream.hpp"

#include "core/background.hpp"
#include "core/host_memory.hpp"
#include "core/parallel.hpp"
#include "cpu/batch.hpp"
#include "cpu/codegen/backend.hpp"
#include "cpu/workspace.hpp"

namespace weft::cpu {

void Stream::copy(const core::Copy& copy) {
    core::copyOnHost(copy, threads_);
}

void Stream::fill(const core::Fill& fill) {
    core::fillOnHost(fill, threads_);
}

void Stream::launch(const core::Code& code, const compiler::Launch& launch) {
    const auto& kernel = static_cast<const Code&>(code);
    const WeftLaunch& header = launch.header();
    const std::size_t scratchBytes = kernel.scratchBytes(header);
    const auto runUnits = [&](std::uint64_t begin, std::uint64_t end) {
        Workspace& workspace = Workspace::ofThisThread();
        std::byte* scratch = workspace.scratch(scratchBytes);
        PendingSums* sums = kernel.defersSums() ? &workspace.sums() : nullptr;
        workspace.run([&] { kernel.run(launch, scratch, sums, begin, end); });
    };
    const auto publish = [&] {
        if (Workspace& workspace = Workspace::ofThisThread(); kernel.defersSums())
            workspace.run([&sums = workspace.sums()] { sums.flush(); });
#ifdef __x86_64__
        __builtin_ia32_sfence(); // Nothing else orders streaming stores.
#endif
    };
    const unsigned spared = threads_ > 1 && core::buildHasCore() ? 1 : 0;
    if (kernel.ordered())
        core::parallelForInOrder(kernel.units(launch), threads_, runUnits);
    else
        core::parallelFor(kernel.units(launch), kernel.threads(threads_ - spared), runUnits, publish);
}

std::unique_ptr<core::Batch> Stream::prepare(std::span<const core::Operation> operations) {
    return makeBatch(operations);
}

} // namespace weft::cpu

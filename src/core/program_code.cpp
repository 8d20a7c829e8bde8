#include "core/program_code.hpp"

#include "core/device.hpp"
#include "core/features.hpp"
#include "support/error.hpp"

#include <algorithm>

namespace weft::core {
namespace {

constexpr std::size_t recentLimit = 8;
/// A larger program would keep much memory after its release.
constexpr std::size_t largestRecentBitcode = 256 << 10;

} // namespace

ProgramCode::ProgramCode(const Device& device, std::shared_ptr<const compiler::Executable> executable)
    : backend_(device.backend()), executable_(std::move(executable)) {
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

const compiler::KernelInfo* ProgramCode::find(std::string_view name) const {
    const auto found = kernels_.find(name);
    return found == kernels_.end() ? nullptr : found->second;
}

Variants& ProgramCode::variants(const compiler::KernelInfo& kernel) {
    const std::scoped_lock lock(mutex_);
    return variants_.try_emplace(&kernel, executable_, kernel, backend_).first->second;
}

std::shared_ptr<ProgramCode> RecentPrograms::find(std::string_view bitcode) {
    const std::scoped_lock lock(mutex_);
    const auto found =
        std::ranges::find_if(programs_, [&](const auto& code) { return code->executable()->bitcode() == bitcode; });
    if (found == programs_.end())
        return nullptr;
    programs_.splice(programs_.begin(), programs_, found);
    return programs_.front();
}

void RecentPrograms::add(std::shared_ptr<ProgramCode> code) {
    if (code->executable()->bitcode().size() > largestRecentBitcode)
        return;
    // Unloading code may wait for the GPU, so it must outlast the lock.
    std::shared_ptr<ProgramCode> oldest;
    const std::scoped_lock lock(mutex_);
    programs_.push_front(std::move(code));
    if (programs_.size() > recentLimit) {
        oldest = std::move(programs_.back());
        programs_.pop_back();
    }
}

} // namespace weft::core

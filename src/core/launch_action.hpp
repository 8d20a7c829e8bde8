#pragma once

#include "compiler/check/abi.hpp"
#include "core/action.hpp"
#include "core/device_enqueue.hpp"
#include "core/kernel.hpp"
#include "core/printf_buffer.hpp"
#include "core/range.hpp"
#include "support/small_vector.hpp"

#include <array>
#include <optional>
#include <vector>

namespace weft::core {

/// A launch of a kernel, with the arguments that it had when it was enqueued.
class LaunchAction final : public Action {
public:
    /// Builds the kernel's code if need be.
    LaunchAction(Device& device, const Kernel& kernel, const Range& range);

    void conclude() override;
    [[nodiscard]] Summary summary() const override {
        return {.kernel = name_, .launch = parts_.empty() ? nullptr : &parts_.begin()->header()};
    }
    Steadiness transcribe(std::vector<Operation>& operations) const override;

private:
    /// A part whose time the variants want to know, on a device that tells it later.
    struct Measurement {
        const Code* code;
        compiler::Launch part;
        std::shared_ptr<Fence> start;
        std::shared_ptr<Fence> end;
    };

    [[nodiscard]] std::span<const Use> uses() const override { return uses_; }
    void issue(Stream& stream) override;

    std::span<std::byte> newBlock(std::size_t bytes);
    compiler::Launch bind(Device& device, const Kernel& kernel, const compiler::KernelInfo& info,
                          std::span<std::byte> block);
    void issueParts(Stream& stream);
    void issueInSlices(Stream& stream, Variants::Choice choice, compiler::Launch part);
    void use(Memory& memory, bool written, Device& device);
    std::optional<Region> useRegionAt(Context& context, Address address, Device& device);
    void issueTimed(Stream& stream, const Code& code, const compiler::Launch& part);

    Ref<DeviceProgram> program_;
    /// The threads that a slice must occupy, or 0 if the device takes no slices.
    unsigned sliceThreads_;
    Variants* variants_;
    std::string_view name_;
    std::optional<PrintfBuffer> printf_;
    std::unique_ptr<compiler::check::Record> check_;
    /// Only for a kernel that may enqueue others.
    std::unique_ptr<const ParentKernel> parent_;

    /// A usual launch needs no allocation but the command's own.
    SmallVector<Use, 6> uses_;
    SmallVector<compiler::Launch, 1> parts_;
    std::array<std::byte, 480> room_;
    std::vector<std::vector<std::byte>> moreRoom_;
    std::vector<Measurement> measurements_;
    /// The images that a device may keep copies of, and where they stand in the block.
    std::vector<std::pair<Storage*, std::uint32_t>> images_;
};

} // namespace weft::core

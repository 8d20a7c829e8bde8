#include "core/memory_actions.hpp"

#include "core/host_memory.hpp"
#include "support/machine.hpp"

#include <algorithm>

namespace weft::core {
namespace {

Layout resolve(const Place& place, Device& device) {
    Layout layout = place.layout;
    if (place.memory)
        layout.address += place.memory->address(&device);
    return layout;
}

Direction directionOf(const Place& to, const Place& from) {
    // With no object on either side it is shared memory, on a device that works in the host's.
    if ((to.memory != nullptr) == (from.memory != nullptr))
        return Direction::WithinDevice;
    return to.memory ? Direction::HostToDevice : Direction::DeviceToHost;
}

} // namespace

Use useOf(const Place& place, const Extent& extent, Access access, Device* device) {
    const std::size_t reach = extent.volume() == 0 ? 0 : place.reach(extent);
    // The gaps between rows keep their contents.
    if (access == Access::Overwrite && reach != extent.volume())
        access = Access::ReadWrite;
    return {*place.memory, {place.layout.address, place.layout.address + reach}, access, device};
}

CopyAction::CopyAction(Device& device, const Place& to, const Place& from, const Extent& extent)
    : copy_{directionOf(to, from), resolve(to, device), resolve(from, device), extent} {
    joinRows(copy_.to, copy_.from, copy_.extent);
    if (from.memory)
        uses_[useCount_++] = useOf(from, extent, Access::Read, &device);
    if (to.memory)
        uses_[useCount_++] = useOf(to, extent, Access::Overwrite, &device);
}

void CopyAction::start(Stream& stream) {
    if (copy_.direction == Direction::DeviceToHost) {
        // A read needs no trip through the device when only the host has the contents.
        const Use& source = uses_[0];
        Storage& storage = source.memory->storage();
        if (!storage.current(source.device, source.range) && storage.current(nullptr, source.range)) {
            stream.synchronize();
            // A recorded action starts many times, and must stay as it is.
            Copy direct = copy_;
            direct.from.address += storage.address(nullptr) - storage.address(source.device);
            copyOnHost(direct, usableThreads());
            return;
        }
    }
    Action::start(stream);
}

bool CopyAction::mayBlock() const {
    return copy_.mayBlock() || Action::mayBlock();
}

void CopyAction::issue(Stream& stream) {
    if (copy_.extent.volume() != 0)
        stream.copy(copy_);
}

Steadiness CopyAction::transcribe(std::vector<Operation>& operations) const {
    if (copy_.extent.volume() != 0)
        operations.emplace_back(copy_);
    return copy_.mayBlock() ? Steadiness::Never : Steadiness::Settled;
}

FillAction::FillAction(Device& device, const Place& to, const Extent& extent, std::span<const std::byte> pattern)
    : fill_{resolve(to, device), extent, {pattern_.data(), pattern.size()}} {
    std::ranges::copy(pattern, pattern_.begin());
    Layout same = fill_.to;
    joinRows(fill_.to, same, fill_.extent);
    if (to.memory)
        use_ = useOf(to, extent, Access::Overwrite, &device);
}

void FillAction::issue(Stream& stream) {
    if (fill_.extent.volume() != 0)
        stream.fill(fill_);
}

Steadiness FillAction::transcribe(std::vector<Operation>& operations) const {
    if (fill_.extent.volume() != 0)
        operations.emplace_back(fill_);
    return Steadiness::Settled;
}

MoveAction::MoveAction(std::vector<Use> uses) : uses_(std::move(uses)) {
    for (const Use& use : uses_)
        use.memory->storage().address(use.device);
}

void CallAction::issue(Stream& stream) {
    stream.synchronize();
    function_();
}

} // namespace weft::core

#include "cpu/check/group.hpp"

#include "compiler/check/table.hpp"
#include "core/heap.hpp"

#include <algorithm>
#include <new>

namespace weft::cpu {
using namespace compiler::check;
namespace {

std::size_t groupItems(const WeftLaunch& launch) {
    return std::size_t{launch.local_size[0]} * launch.local_size[1] * launch.local_size[2];
}

} // namespace

/// One access. All zeros stands for none, since time starts at one barrier.
struct WatchedGroup::Visit {
    static Visit at(std::uint64_t time, std::uint32_t item, std::uint32_t tag, std::uint32_t handovers = 0) {
        return {static_cast<std::uint32_t>(time / barrierTime), static_cast<std::uint16_t>(time),
                static_cast<std::uint16_t>(item), tag, handovers};
    }

    [[nodiscard]] Manner manner() const { return static_cast<Manner>(tag % (1U << mannerBits)); }

    std::uint32_t barriers;
    std::uint16_t subGroupBarriers;
    std::uint16_t item;
    std::uint32_t tag;
    std::uint32_t handovers;
};

/// Two readers are enough: whoever writes next differs from one of them.
struct WatchedGroup::Cell {
    Visit write;
    std::uint32_t value;
    Visit read;
    Visit rivalRead;
};

/// The group's count of handovers just after one work-item's latest of each kind.
struct WatchedGroup::Handover {
    std::uint32_t acquired;
    std::uint32_t released;
};

std::size_t WatchedGroup::bytesFor(const WeftLaunch& launch) {
    return sizeof(WatchedGroup) + launch.local_bytes * sizeof(Cell) + groupItems(launch) * sizeof(Handover);
}

void WatchedGroup::begin(WatchedGroup* group, Findings* findings, const void* table, std::uint32_t cellShift,
                         std::uint32_t subGroupWidth, std::uint64_t x, std::uint64_t y, std::uint64_t z) {
    new (group) WatchedGroup;
    group->cellShift_ = cellShift;
    group->cells_ = findings->launch().local_bytes >> cellShift;
    group->subGroupWidth_ = subGroupWidth;
    group->findings_ = findings;
    group->table_ = table;
    group->id_ = {x, y, z};
    std::ranges::fill(group->cellsAt(0, findings->launch().local_bytes), Cell{});
    std::fill_n(group->handovers(), groupItems(findings->launch()), Handover{});
}

void WatchedGroup::acquire(WatchedGroup* group, std::uint32_t item) {
    group->handovers()[item].acquired = ++group->handovers_;
}

void WatchedGroup::release(WatchedGroup* group, std::uint32_t item) {
    group->handovers()[item].released = ++group->handovers_;
}

WatchedGroup::Handover* WatchedGroup::handovers() const {
    return reinterpret_cast<Handover*>(core::addressOf(this + 1) + cells_ * sizeof(Cell));
}

/// Any chain of locks or flags between two accesses starts with a release by the first one's work-item, and ends with
/// an acquisition by the second's. Asking no more than that misses some races, and never reports a false one.
bool WatchedGroup::handedOver(const Visit& earlier, const Visit& now) const {
    return handovers_ != earlier.handovers && handovers()[earlier.item].released > earlier.handovers &&
           handovers()[now.item].acquired > earlier.handovers;
}

std::span<WatchedGroup::Cell> WatchedGroup::cellsAt(std::uint32_t address, std::uint32_t bytes) {
    const std::size_t first = address >> cellShift_;
    const std::size_t count = bytes >> cellShift_;
    return first + count <= cells_ ? std::span(reinterpret_cast<Cell*>(this + 1) + first, count) : std::span<Cell>();
}

bool WatchedGroup::sameSubGroup(const Visit& a, const Visit& b) const {
    return static_cast<std::uint32_t>(a.item ^ b.item) < subGroupWidth_;
}

bool WatchedGroup::concurrent(const Visit& earlier, const Visit& now) const {
    return earlier.barriers == now.barriers && earlier.item != now.item &&
           (earlier.subGroupBarriers == now.subGroupBarriers || !sameSubGroup(earlier, now)) &&
           !handedOver(earlier, now);
}

/// Before C11, a volatile access was the only way to load or store what others update atomically.
bool WatchedGroup::races(const Visit& earlier, const Visit& now) const {
    return concurrent(earlier, now) && (std::max(earlier.manner(), now.manner()) != Manner::Atomic ||
                                        std::min(earlier.manner(), now.manner()) < Manner::Volatile);
}

void WatchedGroup::read(WatchedGroup* group, std::uint32_t tag, std::uint32_t address, std::uint32_t bytes,
                        std::uint32_t item, std::uint64_t time) {
    const Visit now = Visit::at(time, item, tag, group->handovers_);
    const std::span<Cell> cells = group->cellsAt(address, bytes);
    std::size_t unwritten = 0;
    for (Cell& cell : cells) {
        unwritten += cell.write.barriers == 0;
        if (group->races(cell.write, now))
            group->report(Finding::Race, now, cell.write, address, bytes);
        if (!group->concurrent(cell.read, now))
            cell.read = now;
        else if (cell.rivalRead.barriers != now.barriers || group->sameSubGroup(cell.rivalRead, cell.read))
            cell.rivalRead = now;
    }
    // A struct may be copied with its padding, and with members that are not in use.
    if (unwritten != 0 && (now.manner() != Manner::Copy || unwritten == cells.size()))
        group->report(Finding::NeverWritten, now, {}, address, bytes);
}

void WatchedGroup::write(WatchedGroup* group, std::uint32_t tag, std::uint32_t address, std::uint32_t bytes,
                         std::uint32_t item, std::uint64_t time, std::uint32_t value) {
    const Visit now = Visit::at(time, item, tag, group->handovers_);
    for (Cell& cell : group->cellsAt(address, bytes)) {
        // Work-items that all store the same value, as in `found = 1`, leave no doubt about the result.
        if (cell.value != value && group->races(cell.write, now))
            group->report(Finding::Race, now, cell.write, address, bytes);
        else if (group->races(cell.read, now))
            group->report(Finding::Race, now, cell.read, address, bytes);
        else if (group->races(cell.rivalRead, now))
            group->report(Finding::Race, now, cell.rivalRead, address, bytes);
        cell.write = now;
        cell.value = value;
    }
}

void WatchedGroup::arrive(WatchedGroup* group, std::uint64_t stamp, std::uint32_t item) {
    if (stamp == group->stamp_)
        return;
    const auto visit = [](std::uint64_t with, std::uint32_t by) {
        return Visit::at(with, by, static_cast<std::uint32_t>(with) << mannerBits);
    };
    Visit waiting = visit(group->stamp_, group->stampedBy_);
    Visit other = visit(stamp, item);
    const bool isFirst = waiting.barriers != other.barriers;
    // A barrier's stamp replaces a return's, so that a second barrier is noticed too.
    if (isFirst || waiting.tag == Site::end) {
        group->stamp_ = stamp;
        group->stampedBy_ = item;
        std::swap(waiting, other);
    }
    if (isFirst)
        return;
    group->report(Finding::PartialBarrier, waiting, other, 0, 0);
    // Those that have returned sit out the rest, but a group cannot go on from two barriers.
    if (other.tag != Site::end)
        group->findings_->abandon();
}

std::array<std::uint64_t, 3> WatchedGroup::idsOf(std::uint32_t item) const {
    std::array<std::uint64_t, 3> ids{};
    for (unsigned d = 0; d < 3; ++d) {
        const std::uint32_t size = findings_->launch().local_size[d];
        ids[d] = id_[d] * size + item % size;
        item /= size;
    }
    return ids;
}

void WatchedGroup::report(Finding::Kind kind, Visit now, Visit earlier, std::uint32_t address,
                          std::uint32_t bytes) const {
    findings_->add(table_, {.kind = kind,
                            .site = now.tag >> mannerBits,
                            .item = idsOf(now.item),
                            .offset = address,
                            .bytes = bytes,
                            .otherSite = earlier.tag >> mannerBits,
                            .otherItem = idsOf(earlier.item)});
}

} // namespace weft::cpu

// Turns ranges of units into the boxes that the generated code runs.
#include "cpu/codegen/loaded_code.hpp"

#include "compiler/tile/regions.hpp"
#include "cpu/codegen/native.hpp"
#include "support/error.hpp"

namespace weft::cpu {
namespace {

constexpr std::size_t padding = compiler::Machine::paddingBytes;
/// Offsets into private memory are 32-bit.
constexpr std::uint64_t privateLimit = std::uint64_t{1} << 30;

/// The launch, measured in units.
struct Grid {
    Grid(const Schedule& schedule, const WeftLaunch& launch) {
        const auto extent = [&](unsigned axis) {
            return schedule.merged ? launch.items[axis] : launch.items[axis] / launch.local_size[axis];
        };
        lanes = extent(schedule.step.laneAxis);
        rows = extent(schedule.step.rowAxis);
        depth = extent(schedule.depthAxis());
        across = llvm::divideCeil(lanes, schedule.step.width);
        down = llvm::divideCeil(rows, schedule.step.rows);
    }

    std::uint64_t lanes, rows, depth;
    std::uint64_t across, down;
};

class LoadedCode : public Code {
public:
    LoadedCode(const Schedule& schedule, std::string_view object)
        : schedule_(schedule), object_(object, entryName), entry_(reinterpret_cast<Entry*>(object_.entry())) {}

    [[nodiscard]] std::uint64_t units(const WeftLaunch& launch) const override {
        const Grid grid(schedule_, launch);
        return grid.across * grid.down * grid.depth;
    }

    [[nodiscard]] std::size_t scratchBytes(const WeftLaunch& launch) const override {
        const std::uint64_t items = std::uint64_t{launch.local_size[0]} * launch.local_size[1] * launch.local_size[2];
        const std::uint64_t bytes =
            schedule_.slotBytes * (schedule_.groupSlots ? compiler::groupSlots(items) : schedule_.tileSlots);
        require(bytes <= privateLimit, CL_OUT_OF_RESOURCES,
                "a group of {} work-items needs {} bytes of private memory, past the limit of {}", items, bytes,
                privateLimit);
        return privateOffset(launch) + bytes + padding;
    }

    [[nodiscard]] bool ordered() const override { return schedule_.ordered; }

    [[nodiscard]] unsigned threads(unsigned available) const override {
        return schedule_.fewThreads ? llvm::divideCeil(available, 4) : available;
    }

    void run(const WeftLaunch& launch, std::byte* scratch, std::uint64_t begin, std::uint64_t end) const override {
        const Grid grid(schedule_, launch);
        const compiler::Tile& step = schedule_.step;
        PendingSums* sums = schedule_.defersSums ? &PendingSums::ofThisThread() : nullptr;
        while (begin < end) {
            const std::uint64_t column = begin % grid.across;
            const std::uint64_t line = begin / grid.across % grid.down;
            const std::uint64_t columns = std::min(grid.across - column, end - begin);
            const std::uint64_t lines = columns < grid.across ? 1 : std::min(grid.down - line, (end - begin) / columns);
            entry_(&launch, scratch + padding, scratch + privateOffset(launch), sums, column * step.width,
                   std::min(grid.lanes, (column + columns) * step.width), line * step.rows,
                   std::min(grid.rows, (line + lines) * step.rows), begin / grid.across / grid.down);
            begin += columns * lines;
        }
    }

    void finish() const override {
        if (schedule_.defersSums)
            PendingSums::ofThisThread().flush();
#ifdef __x86_64__
        __builtin_ia32_sfence(); // Nothing else orders streaming stores.
#endif
    }

private:
    static std::size_t privateOffset(const WeftLaunch& launch) {
        return padding + llvm::alignTo(launch.local_bytes, 128) + padding;
    }

    Schedule schedule_;
    LoadedObject object_;
    Entry* entry_;
};

} // namespace

std::unique_ptr<const Code> loadCode(const Schedule& schedule, std::string_view object) {
    return std::make_unique<LoadedCode>(schedule, object);
}

} // namespace weft::cpu

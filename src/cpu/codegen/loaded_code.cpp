// Turns ranges of units into the boxes that the generated code runs.
#include "cpu/codegen/loaded_code.hpp"

#include "compiler/tile/regions.hpp"
#include "cpu/codegen/native.hpp"
#include "support/arithmetic.hpp"
#include "support/error.hpp"

namespace weft::cpu {
namespace {

constexpr std::size_t padding = compiler::Machine::paddingBytes;
/// Offsets into private memory are 32-bit.
constexpr std::uint64_t privateLimit = std::uint64_t{1} << 30;

/// What a launch covers along one axis, in work-items if groups are merged and otherwise in groups.
struct Reach {
    Reach(const Schedule& schedule, const compiler::Launch& launch, unsigned axis, unsigned unit) : step(unit) {
        const compiler::Slice slice = launch.slice.axis == axis ? launch.slice : compiler::Slice{};
        const std::uint64_t size = schedule.merged ? 1 : launch.header().local_size[axis];
        begin = slice.begin / size;
        end = std::min(slice.end, launch.header().items[axis]) / size;
    }

    [[nodiscard]] std::uint64_t units() const { return llvm::divideCeil(end - begin, step); }
    [[nodiscard]] std::uint64_t at(std::uint64_t unit) const { return std::min(end, begin + unit * step); }

    std::uint64_t step;
    std::uint64_t begin = 0;
    std::uint64_t end = 0;
};

struct Grid {
    Grid(const Schedule& schedule, const compiler::Launch& launch)
        : lanes(schedule, launch, schedule.step.laneAxis, schedule.step.width),
          rows(schedule, launch, schedule.step.rowAxis, schedule.step.rows),
          depth(schedule, launch, schedule.depthAxis(), 1) {}

    Reach lanes;
    Reach rows;
    Reach depth;
};

class LoadedCode : public Code {
public:
    LoadedCode(const Schedule& schedule, std::string_view object)
        : schedule_(schedule), object_(object, entryName), entry_(reinterpret_cast<Entry*>(object_.entry())) {}

    [[nodiscard]] std::uint64_t units(const compiler::Launch& launch) const override {
        const Grid grid(schedule_, launch);
        return grid.lanes.units() * grid.rows.units() * grid.depth.units();
    }

    [[nodiscard]] std::size_t scratchBytes(const WeftLaunch& launch) const override {
        const std::uint64_t items = std::uint64_t{launch.local_size[0]} * launch.local_size[1] * launch.local_size[2];
        const std::uint64_t bytes = cappedProduct(
            schedule_.slotBytes, schedule_.groupSlots ? compiler::groupSlots(items) : schedule_.tileSlots);
        require(bytes <= privateLimit, CL_OUT_OF_RESOURCES,
                "a group of {} work-items needs {} bytes of private memory, past the limit of {}", items, bytes,
                privateLimit);
        return privateOffset(launch) + bytes + padding;
    }

    [[nodiscard]] bool ordered() const override { return schedule_.ordered; }

    [[nodiscard]] unsigned threads(unsigned available) const override {
        return schedule_.fewThreads ? llvm::divideCeil(available, 4) : available;
    }

    void run(const compiler::Launch& launch, std::byte* scratch, PendingSums* sums, std::uint64_t begin,
             std::uint64_t end) const override {
        const auto [lanes, rows, depth] = Grid(schedule_, launch);
        const std::uint64_t across = lanes.units();
        const std::uint64_t down = rows.units();
        while (begin < end) {
            const std::uint64_t column = begin % across;
            const std::uint64_t line = begin / across % down;
            const std::uint64_t columns = std::min(across - column, end - begin);
            const std::uint64_t lines = columns < across ? 1 : std::min(down - line, (end - begin) / columns);
            entry_(&launch.header(), scratch + padding, scratch + privateOffset(launch.header()), sums,
                   lanes.at(column), lanes.at(column + columns), rows.at(line), rows.at(line + lines),
                   depth.at(begin / across / down));
            begin += columns * lines;
        }
    }

    [[nodiscard]] bool defersSums() const override { return schedule_.defersSums; }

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

#include "compiler/tile/explanation.hpp"

#include "compiler/optimize/primitives.hpp"
#include "compiler/tile/regions.hpp"

#include <fmt/format.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Transforms/Utils/Cloning.h>

namespace weft::compiler {
using namespace llvm;
namespace {

constexpr double leastShare = 0.005;
constexpr std::size_t costliestNotes = 3;
constexpr std::size_t longestLine = 100;

/// Files by the names that the program gave them. One that is not on disk has only empty lines.
class Sources {
public:
    StringRef line(const std::string& file, unsigned number) {
        const auto [entry, added] = files_.try_emplace(file);
        auto& [contents, lines] = entry->second;
        if (added && sys::fs::is_regular_file(file))
            if (auto buffer = MemoryBuffer::getFile(file))
                (contents = std::move(*buffer))->getBuffer().split(lines, '\n');
        return number - 1 < lines.size() ? lines[number - 1].trim().take_front(longestLine) : "";
    }

private:
    std::map<std::string, std::pair<std::unique_ptr<MemoryBuffer>, SmallVector<StringRef>>> files_;
};

/// What the optimiser made or merged has no line, and goes with the nearest instruction that uses it or follows it.
const DILocation* locationOf(const Instruction& instruction) {
    constexpr unsigned reach = 8;
    const Instruction* near = &instruction;
    for (unsigned step = 0; near && step < reach; ++step) {
        if (const DILocation* location = near->getDebugLoc(); location && location->getLine() != 0)
            return location;
        near = near->use_empty() ? near->getNextNode() : near->user_back();
    }
    return nullptr;
}

bool isSlow(const Instruction& instruction) {
    return instruction.isIntDivRem() && !isa<Constant>(instruction.getOperand(1));
}

} // namespace

void Explanation::add(const Instruction& instruction, double cost, const std::string& pattern) {
    const DILocation* location = locationOf(instruction);
    Line& line = lines_[location ? Place{location->getFilename().str(), location->getLine()} : Place{}];
    line.cost += cost;
    total_ += cost;
    if (const std::string words = describe(instruction, pattern); !words.empty()) {
        ++line.notes[words].count;
        line.notes[words].cost += cost;
    }
}

std::string Explanation::describe(const Instruction& instruction, const std::string& pattern) const {
    if (const Value* pointer = getLoadStorePointerOperand(&instruction)) {
        const std::string memory = memoryAt(*pointer);
        return memory.empty()
                   ? ""
                   : fmt::format("{} {}: {}", isa<LoadInst>(instruction) ? "reads" : "writes", memory, pattern);
    }
    if (isa<AtomicRMWInst, AtomicCmpXchgInst>(instruction)) {
        const Value& pointer = *instruction.getOperand(0);
        return fmt::format("updates {} atomically, at {}", memoryAt(pointer),
                           shapes_.of(&pointer).kind == Shape::Same ? "one address" : "an address for each work-item");
    }
    if (const auto* branch = dyn_cast<BranchInst>(&instruction); branch && branch->isConditional())
        return describeBranch(*branch);
    return isSlow(instruction) && !shapes_.of(&instruction).uniform() ? "divides integers by a variable" : "";
}

std::string Explanation::describeBranch(const BranchInst& branch) const {
    const Loop* loop = shapes_.tree().loops().getLoopFor(branch.getParent());
    const bool leavesLoop = loop && loop->isLoopExiting(branch.getParent());
    if (shapes_.tiling().tile.items() == 1)
        return leavesLoop ? "loop" : "branch";
    if (shapes_.of(branch.getCondition()).uniform())
        return fmt::format("uniform {}: the {} stays together", leavesLoop ? "loop" : "branch", together_);
    return leavesLoop ? fmt::format("divergent loop: the {} goes round until its last work-item is done", together_)
                      : fmt::format("divergent branch: the {} runs each side that any work-item takes", together_);
}

std::string Explanation::memoryAt(const Value& pointer) const {
    const Function& function = shapes_.tree().function();
    const Value* base = getUnderlyingObjectAggressive(&pointer);
    if (const auto* parameter = dyn_cast<Argument>(base))
        if (is_contained<unsigned>({LaunchBlock, SharedBefore, SharedAfter}, parameter->getArgNo()))
            return "";
    if (const auto* conversion = dyn_cast<IntToPtrInst>(base))
        base = conversion->getOperand(0);
    if (const auto* load = dyn_cast<LoadInst>(base))
        if (const auto offset =
                launchOffset(*load->getPointerOperand(), function.getArg(LaunchBlock), function.getDataLayout()))
            for (const ArgumentInfo& argument : kernel_.arguments)
                if (*offset >= argument.offset && *offset < argument.offset + argument.size && !argument.name.empty())
                    return argument.name;
    switch (pointer.getType()->getPointerAddressSpace()) {
    case PrivateSpace: return "private memory";
    case GlobalSpace: return "global memory";
    case ConstantSpace: return "constant memory";
    case LocalSpace: return "local memory";
    default: return "memory";
    }
}

std::string Explanation::text() const {
    Sources sources;
    std::string text;
    const std::string* file = nullptr;
    for (const auto& [place, line] : lines_) {
        const double share = total_ > 0 ? line.cost / total_ : 0;
        if (share < leastShare && line.notes.empty())
            continue;
        if (place.line != 0 && (!file || *file != place.file))
            text += fmt::format("  {}\n", *(file = &place.file));
        text += place.line == 0 ? fmt::format("  {:>5} {:4.0f}%  (no source line)\n", "", 100 * share)
                                : fmt::format("  {:5} {:4.0f}%  {}\n", place.line, 100 * share,
                                              sources.line(place.file, place.line).str());
        for (const auto& [words, note] : line.notes)
            text +=
                fmt::format("{:17}- {}{}\n", "", words, note.count > 1 ? fmt::format(" ({} times)", note.count) : "");
    }
    return text + costliest();
}

std::string Explanation::costliest() const {
    std::vector<std::pair<double, std::string>> ranked;
    for (const auto& [place, line] : lines_)
        for (const auto& [words, note] : line.notes)
            if (note.cost > leastShare * total_ && place.line != 0)
                ranked.emplace_back(note.cost, fmt::format("line {}, {}", place.line, words));
    sort(ranked, std::greater());
    std::string text = ranked.empty() ? "" : "  The accesses and branches that cost most:\n";
    for (const auto& [cost, words] : ArrayRef(ranked).take_front(costliestNotes))
        text += fmt::format("  {:10.0f}%  {}\n", 100 * cost / total_, words);
    return text;
}

NormalCopy::NormalCopy(Function& function) {
    ValueToValueMapTy map;
    copy_ = CloneFunction(&function, map);
    normalizeControl(*copy_);
}

} // namespace weft::compiler

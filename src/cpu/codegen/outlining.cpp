// Instruction selection is quadratic in a block's length, and register allocation in a function's number of blocks.
#include "cpu/codegen/lowering.hpp"

#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/Transforms/Utils/CodeExtractor.h>

namespace weft::cpu {
using namespace llvm;
namespace {

/// In instructions. A part is so long that its call, and the values that this spills, cost little.
constexpr std::size_t partSize = 800;

void splitLongBlocks(Function& function) {
    for (BasicBlock* block : to_vector(make_pointer_range(function))) {
        SmallVector<Instruction*> cuts;
        std::size_t run = 0;
        for (Instruction& instruction : *block) {
            // The stack frame stays where it is.
            run = isa<PHINode, AllocaInst>(instruction) ? 0 : run + 1;
            if (run > partSize) {
                cuts.push_back(&instruction);
                run = 0;
            }
        }
        // From the end, so that each instruction moves once.
        for (Instruction* cut : reverse(cuts))
            block->splitBasicBlock(cut);
    }
}

/// A function's blocks in reverse post-order, from which runs with a single entry are cut.
class Order {
public:
    explicit Order(Function& function) {
        for (BasicBlock* block : ReversePostOrderTraversal<Function*>(&function)) {
            places_[block] = blocks_.size();
            blocks_.push_back(block);
        }
    }

    [[nodiscard]] std::vector<ArrayRef<BasicBlock*>> parts() const {
        std::vector<ArrayRef<BasicBlock*>> found;
        for (std::size_t first = 1; first < blocks_.size();) {
            const auto [end, size] = runFrom(first);
            if (size >= partSize / 4)
                found.push_back(ArrayRef(blocks_).slice(first, end - first));
            first = end;
        }
        return found;
    }

private:
    /// The end of a run that only its first block leads into, and how many instructions it has.
    [[nodiscard]] std::pair<std::size_t, std::size_t> runFrom(std::size_t first) const {
        std::pair<std::size_t, std::size_t> run = {first + 1, 0};
        std::size_t size = 0;
        // A loop that starts within the run must end there too.
        std::size_t lastLatch = first;
        for (std::size_t place = first; place < blocks_.size() && run.second < partSize && size < 2 * partSize;
             ++place) {
            if (isa<ReturnInst>(blocks_[place]->getTerminator()))
                break;
            if (place != first) {
                for (const BasicBlock* before : predecessors(blocks_[place])) {
                    if (places_.lookup(before) < first)
                        return run;
                    lastLatch = std::max(lastLatch, places_.lookup(before));
                }
            }
            size += blocks_[place]->size();
            if (place >= lastLatch)
                run = {place + 1, size};
        }
        return run;
    }

    std::vector<BasicBlock*> blocks_;
    DenseMap<const BasicBlock*, std::size_t> places_;
};

} // namespace

void outlineLongFunctions(Module& module, LengthLimit limit) {
    for (Function* function : to_vector(make_pointer_range(module))) {
        const auto isLong = [&](const BasicBlock& block) { return block.size() > limit.block; };
        if (function->hasOptNone() || (function->getInstructionCount() <= limit.function && none_of(*function, isLong)))
            continue;
        splitLongBlocks(*function);
        const Order order(*function);
        const CodeExtractorAnalysisCache analyses(*function);
        for (const ArrayRef<BasicBlock*> part : order.parts())
            CodeExtractor(part).extractCodeRegion(analyses);
    }
}

} // namespace weft::cpu

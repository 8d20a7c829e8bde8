// The state that the widen_*.cpp files share.
#pragma once

#include "compiler/tile/span.hpp"
#include "compiler/tile/widen.hpp"

#include <llvm/IR/IRBuilder.h>

namespace weft::compiler {

class Widener {
public:
    Widener(const Shapes& shapes, const Machine& machine);
    llvm::Function& run();

private:
    using Node = ControlTree::Node;

    /// One row of a value. Its shape says which members are set.
    struct Row {
        /// The first lane's value, if the shape has a pattern. Where that lane is inactive, it is what the pattern
        /// gives.
        llvm::Value* first = nullptr;
        /// All the lanes, unless the shape is exact. The elements of a floatN stay together, as they are in memory.
        llvm::Value* lanes = nullptr;
        /// For a Likely shape, whether the pattern holds.
        llvm::Value* holds = nullptr;
    };
    /// One entry, unless the value differs between rows.
    using Rows = llvm::SmallVector<Row, 1>;

    /// The active lanes: no entry if all are, one if all rows agree, else one for each row. Outside the few blocks that
    /// are harmless to run idle, some lane of some row is active.
    using Mask = llvm::SmallVector<llvm::Value*, 1>;

    /// The addresses of a row's lanes: `base` plus 32-bit `offsets` in units of `scale`, or else `pointers`.
    struct Addresses {
        llvm::Value* base = nullptr;
        llvm::Value* offsets = nullptr;
        unsigned scale = 1;
        llvm::Value* pointers = nullptr;
    };

    // widen_control.cpp
    void emit(const Node& node, const Mask& mask);
    void emitIfReached(const Node& node, const Mask& parentMask);
    void emitLoop(const Node& node, const Mask& mask);
    void emitBlock(const Node& node, const Mask& mask);
    void emitUniformBranch(const Node& node, const llvm::BranchInst& branch, const Mask& mask);
    void emitDivergentBranch(const Node& node, const llvm::BranchInst& branch, const Mask& mask);
    void declareVariables(const Node& node, const Mask& parentMask);
    void takeEdge(const llvm::BasicBlock* from, const llvm::BasicBlock* to, const Mask& mask);
    void readPhi(const llvm::PHINode& phi);
    void assign(const llvm::PHINode& phi, const llvm::Value* value, const Mask* blend);
    void testAssumptions();
    void emitAhead(const llvm::Value* value);
    Mask newMaskVariable(bool byRow);
    Mask readMask(const Mask& variable);
    void addToMask(const Mask& variable, const Mask& mask);
    llvm::AllocaInst* newVariable(llvm::Type* type);

    // widen_values.cpp
    void widen(const llvm::Instruction& instruction);
    Row widenRow(const llvm::Instruction& instruction, unsigned row);
    llvm::Value* widenElementwise(const llvm::Instruction& instruction, unsigned row);
    llvm::Value* widenIntrinsic(const llvm::CallInst& call, unsigned row);
    llvm::Value* widenDivision(const llvm::Instruction& division, unsigned row);
    llvm::Value* widenLongDivision(const llvm::Instruction& division, unsigned row);
    llvm::Value* widenComponents(const llvm::Instruction& instruction, unsigned row);
    llvm::Value* assemble(const llvm::InsertElementInst& last, unsigned row);
    std::optional<Row> widenPrimitive(const llvm::Instruction& instruction, unsigned row);

    // widen_patterns.cpp
    Row widenPattern(const llvm::Instruction& instruction, unsigned row);
    llvm::Value* firstLane(const llvm::Instruction& instruction, unsigned row);
    Row testLanes(const llvm::Instruction& instruction, unsigned row, llvm::Value* lanes);
    llvm::Value* computeFirst(const llvm::Value* value, unsigned row);
    llvm::Value* testGuess(const llvm::Instruction& instruction, unsigned row, llvm::Value* first, std::int64_t stride);
    llvm::Value* lastOf(const llvm::Value* value, unsigned row);

    // widen_memory.cpp
    [[nodiscard]] const llvm::Argument* paddedMemory(const llvm::Value* pointer) const;
    llvm::Value* widenLoad(const llvm::LoadInst& load, unsigned row);
    void widenStore(const llvm::StoreInst& store, unsigned row);
    llvm::Value* accessOnce(const llvm::Instruction& access, unsigned row);
    llvm::Value* loadSpan(const llvm::LoadInst& load, const Span& span, unsigned row, llvm::Value* mask);
    void storeSpan(const llvm::StoreInst& store, const Span& span, unsigned row, llvm::Value* mask);
    void storeWhole(const llvm::StoreInst& store, llvm::Value* value, llvm::Value* start, llvm::Align align);
    void fetchAhead(const llvm::LoadInst& load, unsigned row);
    llvm::Value* staysInPage(const llvm::LoadInst& load, const Span& span, unsigned row);
    llvm::Value* spanStart(const llvm::Instruction& access, const Span& span, unsigned row, llvm::Value* mask);

    // widen_gathers.cpp
    Rows accessDownRows(const llvm::Instruction& access);
    llvm::Value* loadEach(const llvm::Instruction& load, llvm::Type* type, llvm::ArrayRef<llvm::Value*> addresses,
                          llvm::Align align);
    void storeEach(const llvm::Instruction& store, llvm::Value* lanes, llvm::Type* type,
                   llvm::ArrayRef<llvm::Value*> addresses);
    llvm::Value* gather(const llvm::LoadInst& load, unsigned row, llvm::Value* mask);
    llvm::Value* gatherUnlessAdjacent(const llvm::LoadInst& load, unsigned row, llvm::Value* mask);
    llvm::Value* gatherOddLength(const llvm::LoadInst& load, unsigned row, llvm::Value* mask);
    llvm::Value* gatherWords(const llvm::LoadInst& load, llvm::Type* word, const Addresses& addresses,
                             llvm::Value* mask);
    void scatter(const llvm::StoreInst& store, unsigned row, llvm::Value* mask);
    Addresses addressesOf(const llvm::Value* pointer, unsigned row, unsigned elementBytes);
    llvm::Value* pointersOf(const Addresses& addresses);
    llvm::SmallVector<llvm::Value*> laneAddresses(const Addresses& addresses, llvm::Value* mask);
    llvm::SmallVector<llvm::Value*> laneAddresses(const llvm::Value* pointer, unsigned row, llvm::Value* mask,
                                                  unsigned elementBytes);

    // widen_lanes.cpp
    llvm::Value* runEachLane(const llvm::Instruction& instruction, unsigned row);
    llvm::Value* loopOverLanes(const llvm::Instruction& instruction, unsigned row, llvm::Value* mask);
    llvm::Value* unrollOverLanes(const llvm::Instruction& instruction, unsigned row, llvm::Value* mask);
    llvm::Value* widenAtomic(const llvm::AtomicRMWInst& update, unsigned row);
    llvm::Value* combineAtomics(const llvm::AtomicRMWInst& update, unsigned row);

    // widener.cpp
    [[nodiscard]] llvm::Type* wideType(llvm::Type* type) const;
    [[nodiscard]] Row rowOf(const llvm::Value* value, unsigned row) const;
    [[nodiscard]] llvm::Value* firstOf(const llvm::Value* value, unsigned row) const { return rowOf(value, row).first; }
    llvm::Value* holdsOf(const llvm::Value* value, unsigned row);
    llvm::Value* lanesOf(const llvm::Value* value, unsigned row);
    llvm::Value* splat(llvm::Value* value);
    llvm::Constant* steps(llvm::Type* type, std::int64_t stride) const;
    /// Repeats each lane of a mask for every component of a value of `type`.
    llvm::Value* spread(llvm::Value* mask, llvm::Type* type);
    /// The lanes that need one row of a value, or the only row of one that all rows share. Null if all do.
    llvm::Value* lanesNeeding(const Mask& mask, bool byRow, unsigned row);
    llvm::Value* activeLanes(const llvm::Instruction& instruction, unsigned row);
    llvm::Value* any(llvm::Value* mask);
    llvm::Value* all(llvm::Value* mask);
    llvm::Value* both(llvm::Value* a, llvm::Value* b);
    /// A copy of a scalar instruction with other operands. A division is made safe for any operands.
    llvm::Instruction* copyWith(const llvm::Instruction& instruction,
                                llvm::function_ref<llvm::Value*(const llvm::Value*)> operandFor);
    /// Branches on a condition, which if null always holds, and joins what the arms return, unless that is null.
    llvm::Value* branchOn(llvm::Value* usual, llvm::function_ref<llvm::Value*()> then,
                          llvm::function_ref<llvm::Value*()> otherwise);
    llvm::BasicBlock* newBlock(const llvm::Twine& name);
    llvm::AllocaInst* newTemporary(llvm::Type* type);

    const Shapes& shapes_;
    const ControlTree& tree_;
    const Machine& machine_;
    const llvm::DataLayout& layout_;
    unsigned width_;
    unsigned rows_;
    llvm::Function& wide_;
    llvm::IRBuilder<> builder_;

    llvm::DenseMap<const llvm::Value*, Rows> values_;
    /// The mask of the block being widened.
    Mask mask_;
    /// Whether the code being built also runs where the original would not have.
    bool speculating_ = false;

    // Control flow meets through variables, which become phis at the end.
    std::vector<llvm::AllocaInst*> variables_;
    llvm::DenseMap<const llvm::PHINode*, Rows> phiVariables_;
    /// For a node, who has branched to it so far: a mask, or one flag if the whole tile arrives together.
    llvm::DenseMap<const Node*, Mask> arrivals_;
    /// For a divergent loop, who goes round again.
    llvm::DenseMap<const llvm::Loop*, Mask> repeats_;
    llvm::DenseMap<const llvm::Loop*, llvm::BasicBlock*> loopEnds_;
    /// Stack slots for lane-by-lane code, by type; each is free again once its instruction is done.
    llvm::DenseMap<std::pair<llvm::Type*, unsigned>, llvm::AllocaInst*> temporaries_;
    unsigned temporariesInUse_ = 0;
};

/// Whether the updates of many work-items to one address can be applied as one.
bool isCombinable(const llvm::AtomicRMWInst& update);

} // namespace weft::compiler

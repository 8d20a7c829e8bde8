#include "compiler/tile/bundles.hpp"

#include "compiler/optimize/loop_analyses.hpp"
#include "compiler/optimize/passes.hpp"
#include "compiler/optimize/steps.hpp"
#include "compiler/tile/profile.hpp"
#include "compiler/tile/span.hpp"

#include <llvm/Analysis/ScalarEvolutionExpressions.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/Analysis/VectorUtils.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/Transforms/Utils/LoopUtils.h>

#include <map>

namespace weft::compiler {
using namespace llvm;
namespace {

/// What a SIMD unit transposes best.
constexpr std::int64_t bundleBytes = 16;
constexpr std::int64_t unrollLimit = 8;
constexpr std::size_t unrollBudget = 320;
/// Only this many of the latest families of addresses stay open, which keeps the search linear.
constexpr std::size_t openLimit = 48;

std::int64_t bytesOf(const Instruction& access) {
    return access.getDataLayout().getTypeStoreSize(getLoadStoreType(&access));
}

/// The plain, short accesses whose lanes lie apart, each with its stride, or 0 where that is unknown.
DenseMap<const Instruction*, std::int64_t> scatteredAccesses(Function& body, unsigned laneAxis) {
    const ControlTree tree(body);
    const Shapes shapes(tree, {.tile = {.width = 4, .laneAxis = laneAxis}});
    DenseMap<const Instruction*, std::int64_t> found;
    for (const Instruction& access : instructions(body)) {
        const Value* pointer = getLoadStorePointerOperand(&access);
        if (!pointer || access.isAtomic() || access.isVolatile())
            continue;
        const Type* type = getLoadStoreType(&access)->getScalarType();
        const Shape address = shapes.of(pointer);
        const bool plain = type->isFloatingPointTy() || (type->isIntegerTy() && type->getIntegerBitWidth() >= 8 &&
                                                         isPowerOf2_32(type->getIntegerBitWidth()));
        if (plain && bytesOf(access) < bundleBytes &&
            (!address.patterned() || std::abs(address.stride) > bytesOf(access)))
            found[&access] = std::abs(address.stride);
    }
    return found;
}

/// An address as an object, an offset and a constant. Offsets into small objects are taken modulo 2^32, which sees
/// through the widening of 32-bit indices.
struct Location {
    const SCEV* object;
    const SCEV* offset;
    std::int64_t constant;
};

Location locate(Instruction& access, ScalarEvolution& evolution) {
    std::int64_t constant = 0;
    const SCEV* address = evolution.getSCEV(
        GetPointerBaseWithConstantOffset(getLoadStorePointerOperand(&access), constant, access.getDataLayout()));
    const SCEV* object = evolution.getPointerBase(address);
    const SCEV* offset = evolution.removePointerBase(address);
    if (isa<SCEVUnknown>(object) && isSmallObject(*cast<SCEVUnknown>(object)->getValue()))
        offset = evolution.getTruncateExpr(offset, Type::getInt32Ty(access.getContext()));
    return {.object = object, .offset = offset, .constant = constant};
}

/// How many rounds of `loop` it takes for some load to walk through a whole bundle.
std::int64_t roundsPerBundle(const Loop& loop, const DenseMap<const Instruction*, std::int64_t>& scattered,
                             ScalarEvolution& evolution) {
    std::int64_t rounds = 1;
    std::size_t size = 0;
    for (BasicBlock* block : loop.blocks()) {
        size += block->size();
        for (Instruction& access : *block) {
            if (!scattered.contains(&access))
                continue;
            const auto* walk = dyn_cast<SCEVAddRecExpr>(locate(access, evolution).offset);
            const auto* step = walk && walk->getLoop() == &loop ? dyn_cast<SCEVConstant>(walk->getOperand(1)) : nullptr;
            if (step && step->getAPInt().abs() == bytesOf(access) && isPowerOf2_64(bytesOf(access)))
                rounds = std::max(rounds, std::min(bundleBytes / bytesOf(access), unrollLimit));
        }
    }
    return loop.getNumBlocks() == 1 && size * rounds <= unrollBudget ? rounds : 1;
}

bool unrollWalks(Function& body, const DenseMap<const Instruction*, std::int64_t>& scattered) {
    LoopAnalyses analyses(body);
    bool changed = false;
    for (Loop* loop : analyses.loops.getLoopsInPreorder())
        if (const std::int64_t rounds = roundsPerBundle(*loop, scattered, analyses.evolution);
            rounds > 1 && unrollBy(*loop, rounds, analyses)) {
            changed = true;
            if (is_contained(analyses.loops.getLoopsInPreorder(), loop))
                addStringMetadataToLoop(loop, roundsInOneTag, rounds);
        }
    return changed;
}

/// Loads, or stores, of one size at constant distances from each other, which can all be moved to one place.
struct Family {
    Location start;
    Instruction* leader;
    std::multimap<std::int64_t, Instruction*> members;
};

class Bundler {
public:
    Bundler(Function& body, DenseMap<const Instruction*, std::int64_t> scattered)
        : analyses_(body), scattered_(std::move(scattered)) {
        for (BasicBlock& block : body) {
            for (Instruction& instruction : block)
                if (instruction.mayReadOrWriteMemory())
                    visit(instruction);
            closeIf([](const Family&) { return true; });
        }
    }

    bool rewrite() {
        for (const Family& family : closed_) {
            SmallVector<Instruction*> run;
            std::int64_t next = 0;
            for (const auto [distance, access] : family.members) {
                if (!run.empty() && distance != next)
                    joinRun(std::exchange(run, {}));
                run.push_back(access);
                next = distance + bytesOf(*access);
            }
            joinRun(run);
        }
        return changed_;
    }

private:
    std::optional<std::int64_t> distance(const Family& family, Instruction& access) {
        if (!getLoadStorePointerOperand(&access))
            return std::nullopt;
        const auto [object, offset, constant] = locate(access, analyses_.evolution);
        const auto difference = object == family.start.object && offset->getType() == family.start.offset->getType()
                                    ? analyses_.evolution.computeConstantDifference(offset, family.start.offset)
                                    : std::nullopt;
        if (!difference || !difference->isSignedIntN(32) || !isInt<32>(constant) || !isInt<32>(family.start.constant))
            return std::nullopt;
        return difference->getSExtValue() + constant - family.start.constant;
    }

    /// Loads move up to the first of their bundle and stores down to the last, so neither may pass `access` if it
    /// could touch what they do. A load's family cannot know its later members, so any write nearby closes it.
    bool conflicts(const Family& family, Instruction& access) {
        const bool loads = isa<LoadInst>(family.leader);
        if ((loads && !access.mayWriteToMemory()) || !mayOverlap(*family.leader, access))
            return false;
        const auto at = loads ? std::nullopt : distance(family, access);
        return !at || family.members.lower_bound(*at - bytesOf(*family.leader) + 1) !=
                          family.members.lower_bound(*at + bytesOf(access));
    }

    void closeIf(function_ref<bool(const Family&)> condition) {
        erase_if(open_, [&](const Family& family) {
            if (!condition(family))
                return false;
            closed_.push_back(family);
            return true;
        });
    }

    void visit(Instruction& access) {
        closeIf([&](const Family& family) {
            return conflicts(family, access) || (open_.size() > openLimit && &family == &open_.front());
        });
        if (!scattered_.contains(&access))
            return;
        for (Family& family : open_) {
            const bool alike = family.leader->getOpcode() == access.getOpcode() &&
                               bytesOf(*family.leader) == bytesOf(access) &&
                               elementBytesOf(*family.leader) == elementBytesOf(access);
            if (const auto at = alike ? distance(family, access) : std::nullopt) {
                family.members.emplace(*at, &access);
                return;
            }
        }
        open_.push_back({.start = locate(access, analyses_.evolution), .leader = &access, .members = {{0, &access}}});
    }

    void joinRun(ArrayRef<Instruction*> run) {
        const std::int64_t bytes = bytesOf(*run.front());
        const std::int64_t stride = scattered_.lookup(run.front());
        // Lanes that leave no gap make one span, whatever the length.
        if (stride == bytes * std::ssize(run) && stride <= bundleBytes) {
            join(run);
            return;
        }
        const std::int64_t total = bytes * std::ssize(run);
        if (stride == 0 && (total == 3 || total == 6) && isa<LoadInst>(run.front()) &&
            all_of(run, [](const Instruction* load) { return load->getType()->isIntegerTy(); })) {
            joinAsInteger(run, total);
            return;
        }
        const std::int64_t longest = std::min(bundleBytes, stride > 0 ? stride : bundleBytes) / bytes;
        while (run.size() > 1 && longest > 1) {
            const std::size_t length = bit_floor(std::min<std::size_t>(run.size(), longest));
            join(run.take_front(length));
            run = run.drop_front(length);
        }
    }

    /// Points `builder` at the first of the loads or the last of the stores, and returns the lowest address.
    static Value* startAt(IRBuilder<>& builder, ArrayRef<Instruction*> run) {
        const auto* anchor = min_element(run, [&](const Instruction* a, const Instruction* b) {
            return isa<LoadInst>(a) ? a->comesBefore(b) : b->comesBefore(a);
        });
        builder.SetInsertPoint(*anchor);
        Value* own = getLoadStorePointerOperand(*anchor);
        const std::int64_t offset = (run.begin() - anchor) * bytesOf(**anchor);
        return offset == 0 ? own : builder.CreateInBoundsPtrAdd(own, builder.getInt64(offset));
    }

    void joinAsInteger(ArrayRef<Instruction*> run, unsigned bytes) {
        IRBuilder<> builder(run.front());
        Value* start = startAt(builder, run);
        Value* joined = inherit(builder.CreateAlignedLoad(builder.getIntNTy(bytes * 8), start, Align()), *run.front());
        joined = builder.CreateFreeze(builder.CreateZExt(joined, builder.getIntNTy(bit_ceil(bytes) * 8)));
        for (const auto [index, load] : enumerate(run)) {
            const std::uint64_t shift = index * bytesOf(*load) * 8;
            Value* word = shift < 32 ? joined : builder.CreateLShr(joined, 32);
            word = builder.CreateLShr(builder.CreateTrunc(word, builder.getInt32Ty()), shift % 32);
            load->replaceAllUsesWith(builder.CreateTrunc(word, load->getType()));
        }
        for (Instruction* load : run)
            load->eraseFromParent();
        changed_ = true;
    }

    void join(ArrayRef<Instruction*> run) {
        Instruction& lowest = *run.front();
        const bool loads = isa<LoadInst>(lowest);
        IRBuilder<> builder(&lowest);
        Value* start = startAt(builder, run);
        Type* member = getLoadStoreType(&lowest);
        const unsigned components = componentsOf(member);
        Type* type = FixedVectorType::get(member->getScalarType(), run.size() * components);

        Instruction* joined = nullptr;
        if (loads) {
            joined = builder.CreateAlignedLoad(type, start, getLoadStoreAlignment(&lowest));
            for (const auto [index, load] : enumerate(run)) {
                Value* own =
                    member->isVectorTy()
                        ? builder.CreateShuffleVector(joined, createSequentialMask(index * components, components, 0))
                        : builder.CreateExtractElement(joined, index);
                load->replaceAllUsesWith(builder.CreateBitCast(own, load->getType()));
            }
        } else {
            Value* whole = PoisonValue::get(type);
            for (const auto [index, store] : enumerate(run)) {
                Value* own = builder.CreateBitCast(store->getOperand(0), member);
                for (unsigned part = 0; part < components; ++part)
                    whole = builder.CreateInsertElement(
                        whole, member->isVectorTy() ? builder.CreateExtractElement(own, part) : own,
                        index * components + part);
            }
            joined = builder.CreateAlignedStore(whole, start, getLoadStoreAlignment(&lowest));
        }
        inherit(joined, lowest);
        for (Instruction* access : run)
            access->eraseFromParent();
        changed_ = true;
    }

    LoopAnalyses analyses_;
    DenseMap<const Instruction*, std::int64_t> scattered_;
    SmallVector<Family> open_;
    std::vector<Family> closed_;
    bool changed_ = false;
};

} // namespace

void bundleAccesses(Function& body, unsigned laneAxis) {
    auto scattered = scatteredAccesses(body, laneAxis);
    if (scattered.empty())
        return;
    if (unrollWalks(body, scattered)) {
        runPasses(body, "simplifycfg,early-cse,combine");
        normalizeControl(body);
        scattered = scatteredAccesses(body, laneAxis);
    }
    if (Bundler(body, std::move(scattered)).rewrite())
        runPasses(body, "combine");
}

} // namespace weft::compiler

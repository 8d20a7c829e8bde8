#include "compiler/check/check.hpp"
#include "compiler/check/host_calls.hpp"
#include "compiler/check/markers.hpp"
#include "compiler/check/places.hpp"
#include "compiler/optimize/passes.hpp"
#include "compiler/optimize/primitives.hpp"

#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/IR/DebugInfo.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/MDBuilder.h>
#include <llvm/IR/PatternMatch.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

namespace weft::compiler::check {
using namespace llvm;
using namespace PatternMatch;
namespace {

struct CheckedAccess : Access {
    Origin origin;
    unsigned site;
};

Builder builderAt(Instruction* next) {
    return {next->getParent(), next->getIterator(), InstSimplifyFolder(next->getDataLayout())};
}

/// Everything but the offset is the same for most work-items, so this costs each lane two comparisons.
Value* isAllowed(Builder& builder, const CheckedAccess& access) {
    const Origin& origin = access.origin;
    // The load of a vector that is only stored again needs what its store needs.
    Value* size = !access.reads    ? origin[Writable]
                  : !access.writes ? origin[Readable]
                                   : builder.CreateAnd(origin[Readable], origin[Writable]);
    Value* starts = builder.CreateSelect(builder.CreateICmpUGE(size, access.bytes),
                                         builder.CreateSub(builder.CreateAdd(size, builder.getInt64(1)), access.bytes),
                                         builder.getInt64(0));
    Value* offset = builder.CreateFreeze(origin[Offset]);
    return builder.CreateAnd(builder.CreateICmpULT(offset, starts),
                             builder.CreateIsNull(builder.CreateAnd(offset, access.alignment - 1)));
}

/// Lets the users of a guarded instruction see zero where it was skipped. A skipped swap succeeds, so that loops end.
void joinResult(Instruction& instruction, BasicBlock* skipped, BasicBlock* after) {
    SmallVector<Instruction*, 2> results;
    if (isa<AtomicCmpXchgInst>(instruction) && all_of(instruction.users(), IsaPred<ExtractValueInst>))
        for (User* field : instruction.users())
            results.emplace_back(cast<Instruction>(field))->moveAfter(&instruction);
    else if (!instruction.use_empty())
        results.push_back(&instruction);
    for (Instruction* result : results) {
        Type* type = result->getType();
        PHINode* joined = PHINode::Create(type, 2, "", after->begin());
        result->replaceAllUsesWith(joined);
        joined->addIncoming(result, result->getParent());
        const bool isSuccess = result != &instruction && type->isIntegerTy(1);
        joined->addIncoming(isSuccess ? ConstantInt::getTrue(type) : Constant::getNullValue(type), skipped);
    }
}

class Inserter {
public:
    Inserter(Function& kernel, const KernelInfo& info, Table& table)
        : kernel_(kernel), blockBytes_(info.blockBytes), table_(table), calls_(kernel, info.blockBytes) {}

    void run(unsigned subGroupWidth) {
        SmallVector<Instruction*> original;
        for (BasicBlock* block : ReversePostOrderTraversal<Function*>(&kernel_))
            append_range(original, make_pointer_range(*block));
        const bool hasBarriers =
            any_of(original, [](const Instruction* each) { return primitiveOf(*each) == Primitive::Barrier; });
        // Last first: splitting a block then moves little, and no operand of an access still to guard is replaced.
        for (const auto found = findAccesses(original); const auto& [instruction, accesses] : reverse(found))
            guard(*instruction, accesses);
        for (Instruction* instruction : reverse(original)) {
            if (primitiveOf(*instruction) == Primitive::Barrier)
                calls_.arrive(*instruction, addSite(places_.siteOf(*instruction)));
            else if (isa<ReturnInst>(instruction) && hasBarriers)
                calls_.arrive(*instruction, Site::end);
        }
        for (Instruction* instruction : original)
            calls_.keepTime(*instruction);
        calls_.watchLocks(original);
        calls_.finish(table_, subGroupWidth);
    }

private:
    using Accesses = SmallVector<CheckedAccess, 1>;

    unsigned addSite(Site site) {
        table_.sites.push_back(std::move(site));
        return table_.sites.size() - 1;
    }

    std::vector<std::pair<Instruction*, Accesses>> findAccesses(ArrayRef<Instruction*> instructions) {
        Origins origins(kernel_, blockBytes_, table_);
        std::vector<std::pair<Instruction*, Accesses>> found;
        for (Instruction* instruction : instructions) {
            Accesses accesses;
            for (const Access& access : accessesOf(*instruction)) {
                const Origin origin = origins.of(access.pointer);
                if (match(origin[ObjectNumber], m_SpecificInt(UnknownMemory)))
                    continue;
                Site site = places_.siteOf(*instruction);
                site.writes = access.writes;
                site.alignment = access.alignment;
                accesses.push_back({access, origin, addSite(std::move(site))});
            }
            if (!accesses.empty())
                found.emplace_back(instruction, std::move(accesses));
        }
        return found;
    }

    void guard(Instruction& instruction, ArrayRef<CheckedAccess> accesses) {
        Builder builder = builderAt(&instruction);
        const auto allowed = to_vector(map_range(accesses, [&](const auto& each) { return isAllowed(builder, each); }));
        if (Value* all = builder.CreateAnd(allowed); !match(all, m_One())) {
            Instruction* carriedOut = nullptr;
            Instruction* skipped = nullptr;
            SplitBlockAndInsertIfThenElse(all, instruction.getIterator(), &carriedOut, &skipped,
                                          MDBuilder(kernel_.getContext()).createLikelyBranchWeights());
            BasicBlock* after = instruction.getParent();
            instruction.moveBefore(carriedOut->getIterator());
            joinResult(instruction, skipped->getParent(), after);
            for (const auto [access, passes] : zip_equal(accesses, allowed)) {
                if (!access.reads && !access.writes)
                    continue;
                Builder refusal =
                    accesses.size() == 1 ? builderAt(skipped) : where(builderAt(skipped).CreateNot(passes), skipped);
                calls_.refuse(refusal, access.site, access, access.origin);
            }
        }
        for (const CheckedAccess& access : accesses) {
            const unsigned space = access.pointer->getType()->getPointerAddressSpace();
            if (space != LocalSpace && space != GenericSpace)
                continue;
            if (Value* local = builderAt(&instruction).CreateIsNotNeg(access.origin[LocalStart]);
                !match(local, m_Zero())) {
                Builder visit = where(local, &instruction);
                calls_.visit(visit, access.site, instruction, access, access.origin);
            }
        }
    }

    /// For code that runs before `next`, if `condition` holds.
    static Builder where(Value* condition, Instruction* next) {
        return builderAt(match(condition, m_One()) ? next
                                                   : SplitBlockAndInsertIfThen(condition, next->getIterator(), false));
    }

    Function& kernel_;
    std::size_t blockBytes_;
    Table& table_;
    HostCalls calls_;
    Places places_;
};

void removeMarkers(Module& module) {
    for (Function& function : module) {
        for (Instruction& instruction : make_early_inc_range(instructions(function))) {
            if (markedObject(instruction))
                instruction.replaceAllUsesWith(instruction.getOperand(0));
            if (markedObject(instruction) || markedUnfenced(instruction))
                instruction.eraseFromParent();
        }
    }
}

} // namespace

void insertChecks(Function& kernel, const KernelInfo& info, const Target& target, Table table) {
    Module& module = *kernel.getParent();
    Inserter(kernel, info, table).run(target.subGroupWidth);
    removeMarkers(module);
    StripDebugInfo(module);
    describePrimitives(module);
    runPasses(kernel, "instsimplify,simplifycfg,sroa<modify-cfg>,early-cse,adce,simplifycfg,infer-spaces");
    dump(module, info.name, "checked");
}

} // namespace weft::compiler::check

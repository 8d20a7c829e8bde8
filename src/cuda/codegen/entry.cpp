#include "compiler/optimize/primitives.hpp"
#include "cuda/codegen/steps.hpp"
#include "cuda/codegen/thread_builder.hpp"

#include <fmt/ranges.h>
#include <llvm/IR/IntrinsicsNVPTX.h>
#include <llvm/IR/Module.h>
#include <llvm/Transforms/Utils/Cloning.h>

namespace weft::cuda {
using namespace llvm;
using namespace compiler;
namespace {

/// The most that any one load needs.
constexpr Align parameterAlignment = Align::Constant<16>();

/// The kernel's own name shows in profilers, as far as PTX allows it.
std::string entryName(const KernelInfo& kernel) {
    std::string name = "weft_kernel_" + kernel.name;
    std::ranges::replace_if(name, [](char character) { return !isAlnum(character); }, '_');
    return name;
}

/// The threads of a group, along each dimension.
std::optional<cuda::Triple> knownThreads(const Plan& plan, const Facts& facts) {
    cuda::Triple threads{};
    for (unsigned d = 0; d < 3; ++d) {
        if (plan.merged || !facts.localSize(d))
            return std::nullopt;
        threads[d] = *facts.localSize(d) / plan.tile[d];
    }
    return threads;
}

Function& declareEntry(Module& module, const Variant& variant, const Plan& plan, std::size_t textures) {
    LLVMContext& context = module.getContext();
    const std::size_t blockBytes = variant.kernel.info.blockBytes;
    const std::size_t bytes = textures == 0 ? blockBytes : texturesAfter(blockBytes) + textures * sizeof(WeftU64);
    SmallVector<Type*> contents = {ArrayType::get(Type::getInt8Ty(context), bytes)};
    if (plan.merged || plan.reversible)
        contents.push_back(ArrayType::get(Type::getInt8Ty(context), sizeof(Placement)));
    const SmallVector<Type*> pointers(contents.size(), PointerType::getUnqual(context));
    Function& entry = *Function::Create(FunctionType::get(Type::getVoidTy(context), pointers, false),
                                        GlobalValue::ExternalLinkage, entryName(variant.kernel.info), module);
    entry.setCallingConv(CallingConv::PTX_Kernel);
    entry.setDoesNotThrow();
    entry.setConvergent();
    for (const auto [index, type] : enumerate(contents))
        entry.addParamAttrs(index, AttrBuilder(context)
                                       .addByValAttr(type)
                                       .addAlignmentAttr(parameterAlignment)
                                       .addAttribute(Attribute::ReadOnly)
                                       .addAttribute("nvvm.grid_constant"));

    // The assembler may use only as many registers as let a whole block fit.
    const auto& required = variant.kernel.info.requiredLocalSize;
    if (plan.threads > 0)
        entry.addFnAttr("nvvm.maxntid", std::to_string(plan.threads));
    else if (const auto threads = knownThreads(plan, variant.facts))
        entry.addFnAttr("nvvm.reqntid", fmt::format("{}", fmt::join(*threads, ",")));
    else
        entry.addFnAttr("nvvm.maxntid",
                        std::to_string(required ? (*required)[0] * (*required)[1] * (*required)[2] : maxBlockThreads));
    if (plan.residents > 0)
        entry.addFnAttr("nvvm.minctasm", std::to_string(plan.residents));
    return entry;
}

/// Whether a tile's function never declines.
bool alwaysRuns(const Function& tile) {
    return all_of(tile, [](const BasicBlock& block) {
        const auto* exit = dyn_cast<ReturnInst>(block.getTerminator());
        return !exit || cast<Constant>(exit->getReturnValue())->isOneValue();
    });
}

class EntryBuilder {
public:
    EntryBuilder(Function& body, const Variant& variant, const Plan& plan, const Gpu& gpu, std::size_t textures)
        : body_(body), facts_(variant.facts), plan_(plan), gpu_(gpu), threads_(knownThreads(plan, facts_)),
          step_(stepOf(plan, facts_)), tile_(plan.tiled() ? &buildTile(body, variant, plan) : nullptr),
          entry_(declareEntry(*body.getParent(), variant, plan, textures)),
          builder_(BasicBlock::Create(body.getContext(), "", &entry_)), idType_(body.getArg(IdX)->getType()),
          launch_(builder_.CreateAddrSpaceCast(entry_.getArg(0), body.getArg(LaunchBlock)->getType())),
          local_(declareLocalMemory()) {}

    Function& build() {
        Ids thread{};
        Ids block{};
        for (unsigned d = 0; d < 3; ++d) {
            const std::uint64_t items = facts_.items(d).value_or(UINT32_MAX);
            thread[d] = builder_.threadId(d, threads_ ? (*threads_)[d] : isFlat(d) ? 1 : maxBlock[d]);
            block[d] = widen(builder_.blockId(d, items));
            const bool oneGrid = items <= maxGrid[d] || (d == 0 && facts_.narrowIds);
            if (plan_.merged && !oneGrid)
                block[d] = add(block[d], placement(offsetof(Placement, first), d));
            if (plan_.rounds == 1 || d != plan_.axis)
                block[d] = mirrored(block[d], d, id(1));
        }
        if (plan_.packed())
            runPacked(block);
        else if (!plan_.merged)
            run(firstItem(thread, block));
        else if (plan_.rounds > 1)
            runRounds(thread, block);
        else
            runMerged(thread, block);
        builder_.CreateRetVoid();

        for (CallInst* site : calls_) {
            InlineFunctionInfo info;
            InlineFunction(*site, info);
        }
        body_.eraseFromParent();
        if (plan_.packed())
            lowerPackedBarriers();
        return entry_;
    }

private:
    using Ids = std::array<Value*, 3>;
    using Arguments = SmallVector<Value*, BodyParameters + 1>;

    /// An array of no size stands for the shared memory that the launch asks for.
    Value* declareLocalMemory() {
        auto* memory = new GlobalVariable(*body_.getParent(), ArrayType::get(builder_.getInt8Ty(), 0), false,
                                          GlobalValue::ExternalLinkage, nullptr, "weft_local", nullptr,
                                          GlobalValue::NotThreadLocal, LocalSpace);
        memory->setAlignment(Align(localAlignment));
        return builder_.CreateConstGEP1_32(builder_.getInt8Ty(), memory, gpu_.localPadding());
    }

    Value* id(std::uint64_t value) { return ConstantInt::get(idType_, value); }
    Value* widen(Value* word) { return builder_.CreateZExt(word, idType_); }
    Value* multiply(Value* a, Value* b) { return builder_.CreateMul(a, b, "", /*HasNUW=*/true, /*HasNSW=*/true); }
    Value* add(Value* a, Value* b) { return builder_.CreateAdd(a, b, "", /*HasNUW=*/true, /*HasNSW=*/true); }

    /// Whether the launch has only one thread along a dimension.
    [[nodiscard]] bool isFlat(unsigned d) const { return facts_.items(d) == 1U && (d > 0 || step_ == 1); }

    Value* items(unsigned d) {
        if (const auto known = facts_.items(d))
            return id(*known);
        return loadLaunchField(builder_, launch_, idType_, offsetof(WeftLaunch, items) + d * sizeof(WeftU64));
    }

    Value* placement(std::size_t field, unsigned d) {
        return loadLaunchField(builder_, entry_.getArg(1), idType_, field + d * sizeof(WeftU64));
    }

    /// The place of a block, counted in `unit`s to a block, as seen from the end at which the launch begins.
    Value* mirrored(Value* place, unsigned d, Value* unit) {
        if (!plan_.reversible || isFlat(d))
            return place;
        Value* offset = builder_.CreateNSWSub(place, multiply(placement(offsetof(Placement, mirror), d), unit));
        return builder_.CreateBinaryIntrinsic(Intrinsic::abs, offset, builder_.getTrue());
    }

    /// The body's arguments for the first work-item of a thread's tile.
    Arguments firstItem(const Ids& thread, const Ids& block) {
        Arguments item(BodyParameters);
        item[LaunchBlock] = launch_;
        item[LocalMemory] = local_;
        for (unsigned d = 0; d < 3; ++d) {
            Value* index = widen(thread[d]);
            if (plan_.merged && !isFlat(d))
                index = add(multiply(block[d], widen(builder_.blockSize(d))), index);
            Value* step = id(d == 0 ? step_ : 1);
            Value* run = multiply(builder_.CreateUDiv(index, step), step);
            item[IdX + d] = add(multiply(run, id(plan_.tile[d])), builder_.CreateURem(index, step));
            item[GroupX + d] = block[d];
        }
        return item;
    }

    /// The work-item that has the given number in the tile that starts with `item`.
    Arguments itemOfTile(Arguments item, Value* number) {
        for (unsigned d = 0; d < 3; ++d) {
            Value* place = builder_.CreateURem(number, id(plan_.tile[d]));
            item[IdX + d] = add(item[IdX + d], multiply(place, id(d == 0 ? step_ : 1)));
            number = builder_.CreateUDiv(number, id(plan_.tile[d]));
        }
        return item;
    }

    /// Whether the work-item exists: the last merged block may reach past the launch.
    Value* withinLaunch(const Arguments& item) {
        Value* within = builder_.getTrue();
        for (unsigned d = 0; d < 3; ++d)
            within = builder_.CreateAnd(builder_.CreateICmpULT(item[IdX + d], items(d)), within);
        return within;
    }

    /// Runs a whole tile, and gives whether it did.
    Value* run(Arguments item) {
        if (!tile_)
            return calls_.emplace_back(builder_.CreateCall(&body_, item));
        item.push_back(builder_.getInt32(1));
        return calls_.emplace_back(builder_.CreateCall(tile_, item));
    }

    [[nodiscard]] unsigned groupThreads() const {
        const cuda::Triple threads = threads_.value_or(cuda::Triple{});
        return threads[0] * threads[1] * threads[2];
    }

    void runPacked(Ids group) {
        Ids thread{};
        Value* rest = builder_.threadId(0, groupThreads());
        for (unsigned d = 0; d < 3; ++d) {
            Value* size = builder_.getInt32(threads_.value_or(cuda::Triple{})[d]);
            thread[d] = builder_.CreateURem(rest, size);
            rest = builder_.CreateUDiv(rest, size);
        }
        Value* place = builder_.threadId(1, plan_.threads / groupThreads());
        Value* bytes = loadLaunchField(builder_, launch_, builder_.getInt32Ty(), offsetof(WeftLaunch, local_bytes));
        Value* units =
            builder_.CreateUDiv(add(bytes, builder_.getInt32(localAlignment - 1)), builder_.getInt32(localAlignment));
        local_ = builder_.CreateInBoundsGEP(ArrayType::get(builder_.getInt8Ty(), localAlignment), local_,
                                            builder_.CreateZExt(multiply(place, units), builder_.getInt64Ty()));

        const unsigned d = plan_.axis;
        group[d] = add(multiply(group[d], widen(builder_.blockSize(1))), widen(place));
        Value* groups = builder_.CreateUDiv(items(d), id(facts_.localSize(d).value_or(1)));
        builder_.when(builder_.CreateICmpULT(group[d], groups), [&] { run(firstItem(thread, group)); });
    }

    /// The groups of a block may be at different barriers, or have ended. Each thread still waits for all the others
    /// to reach their next barrier, which includes those of its own group.
    void lowerPackedBarriers() {
        const bool withinWarp = warpThreads % groupThreads() == 0;
        replaceCalls(*entry_.getParent(), Primitive::Barrier, [&](IRBuilder<>& builder, CallInst&) {
            if (withinWarp)
                builder.CreateIntrinsic(Intrinsic::nvvm_bar_warp_sync, builder.getInt32(UINT32_MAX));
            else
                builder.CreateIntrinsic(Intrinsic::nvvm_barrier_cta_sync_all, builder.getInt32(0));
            return nullptr;
        });
    }

    void runRounds(const Ids& thread, Ids block) {
        const unsigned d = plan_.axis;
        const unsigned step = d == 0 ? step_ : 1;
        const auto divideUp = [&](Value* a, Value* b) {
            return builder_.CreateUDiv(builder_.CreateSub(add(a, b), id(1)), b);
        };
        Value* threads = multiply(divideUp(items(d), id(plan_.tile[d] * step)), id(step));
        // The loop counts blocks' first threads, which spares a division.
        Value* size = widen(builder_.blockSize(d));
        Value* stride = builder_.CreateMul(widen(builder_.gridSize(d)), size);
        builder_.repeat(multiply(block[d], size), threads, stride, [&](Value* first) {
            Ids shifted = thread;
            block[d] = id(0);
            shifted[d] = add(mirrored(first, d, size), widen(thread[d]));
            runMerged(shifted, block);
        });
    }

    void runMerged(const Ids& thread, const Ids& block) {
        const Arguments first = firstItem(thread, block);
        const auto divides = [&](unsigned d) {
            return facts_.items(d).value_or(1) % (plan_.tile[d] * (d == 0 ? step_ : 1)) == 0;
        };
        if (!tile_ || (alwaysRuns(*tile_) && divides(0) && divides(1) && divides(2))) {
            builder_.when(withinLaunch(first), [&] { run(first); });
            return;
        }
        Value* exists = withinLaunch(first);
        Value* whole = withinLaunch(itemOfTile(first, id(plan_.tileItems() - 1)));
        BasicBlock* before = builder_.GetInsertBlock();
        Instruction* declined = nullptr;
        builder_.when(whole, [&] { declined = cast<Instruction>(builder_.CreateNot(run(first))); });
        PHINode* irregular = builder_.CreatePHI(builder_.getInt1Ty(), 2);
        irregular->addIncoming(exists, before);
        irregular->addIncoming(declined, declined->getParent());
        shareOut(first, irregular);
    }

    /// A tile that is incomplete, or finds itself at an edge, runs one work-item at a time. Usually few of a warp's
    /// tiles are such, so all its threads share their work-items.
    void shareOut(const Arguments& first, Value* irregular) {
        Value* everyone = builder_.getInt32(UINT32_MAX);
        Value* owners = builder_.CreateIntrinsic(Intrinsic::nvvm_vote_ballot_sync, {everyone, irregular});
        Value* each = builder_.getInt32(plan_.tileItems());
        Value* total = multiply(builder_.CreateUnaryIntrinsic(Intrinsic::ctpop, owners), each);
        builder_.when(builder_.CreateIsNotNull(owners), [&] {
            // A tiled block is a power of two, so it is whole warps or a part of one.
            Value* helpers =
                builder_.CreateBinaryIntrinsic(Intrinsic::umin, builder_.blockVolume(), builder_.getInt32(warpThreads));
            builder_.repeat(builder_.getInt32(0), total, helpers, [&](Value* done) {
                Value* number = add(done, builder_.CreateIntrinsic(Intrinsic::nvvm_read_ptx_sreg_laneid, {}));
                Value* rank = add(builder_.CreateUDiv(number, each), builder_.getInt32(1));
                Value* owner = builder_.CreateIntrinsic(Intrinsic::nvvm_fns, {owners, builder_.getInt32(0), rank});
                Arguments item = first;
                for (unsigned d = 0; d < 3; ++d)
                    if (!isFlat(d))
                        item[IdX + d] = builder_.fromLane(first[IdX + d], owner);
                item = itemOfTile(item, widen(builder_.CreateURem(number, each)));
                builder_.when(builder_.CreateLogicalAnd(builder_.CreateICmpULT(number, total), withinLaunch(item)),
                              [&] { calls_.push_back(builder_.CreateCall(&body_, item)); });
            });
        });
    }

    Function& body_;
    const Facts& facts_;
    const Plan& plan_;
    const Gpu& gpu_;
    std::optional<cuda::Triple> threads_;
    unsigned step_;
    Function* tile_;
    Function& entry_;
    ThreadBuilder builder_;
    Type* idType_;
    Value* launch_;
    Value* local_;
    SmallVector<CallInst*> calls_;
};

} // namespace

Function& buildEntry(Function& body, const Variant& variant, const Plan& plan, const Gpu& gpu, std::size_t textures) {
    return EntryBuilder(body, variant, plan, gpu, textures).build();
}

} // namespace weft::cuda

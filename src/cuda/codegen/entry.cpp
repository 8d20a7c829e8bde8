#include "compiler/optimize/primitives.hpp"
#include "cuda/codegen/steps.hpp"

#include <fmt/ranges.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/IntrinsicsNVPTX.h>
#include <llvm/IR/Module.h>
#include <llvm/Transforms/Utils/Cloning.h>

namespace weft::cuda {
using namespace llvm;
using namespace compiler;
namespace {

/// The most that any one load needs.
constexpr Align parameterAlignment = Align::Constant<16>();

constexpr std::array threadRegisters = {Intrinsic::nvvm_read_ptx_sreg_tid_x, Intrinsic::nvvm_read_ptx_sreg_tid_y,
                                        Intrinsic::nvvm_read_ptx_sreg_tid_z};
constexpr std::array blockSizeRegisters = {Intrinsic::nvvm_read_ptx_sreg_ntid_x, Intrinsic::nvvm_read_ptx_sreg_ntid_y,
                                           Intrinsic::nvvm_read_ptx_sreg_ntid_z};
constexpr std::array blockRegisters = {Intrinsic::nvvm_read_ptx_sreg_ctaid_x, Intrinsic::nvvm_read_ptx_sreg_ctaid_y,
                                       Intrinsic::nvvm_read_ptx_sreg_ctaid_z};

/// The kernel's own name shows in profilers, as far as PTX allows it.
std::string entryName(const KernelInfo& kernel) {
    std::string name = "weft_kernel_" + kernel.name;
    std::ranges::replace_if(name, [](char character) { return !isAlnum(character); }, '_');
    return name;
}

std::optional<cuda::Triple> knownThreads(const Plan& plan, const Facts& facts) {
    cuda::Triple threads{};
    for (unsigned d = 0; d < 3; ++d) {
        if (plan.merged() || !facts.localSize(d))
            return std::nullopt;
        threads[d] = *facts.localSize(d) / plan.tile[d];
    }
    return threads;
}

class EntryBuilder {
public:
    EntryBuilder(Function& body, const Variant& variant, const Plan& plan, const Gpu& gpu)
        : body_(body), variant_(variant), plan_(plan), gpu_(gpu), threads_(knownThreads(plan, variant.facts)),
          builder_(body.getContext()), idType_(body.getArg(IdX)->getType()), entry_(declare()) {}

    Function& build() {
        builder_.SetInsertPoint(newBlock());
        arguments_[LaunchBlock] = builder_.CreateAddrSpaceCast(entry_.getArg(0), body_.getArg(LaunchBlock)->getType());
        arguments_[LocalMemory] = declareLocalMemory();
        for (unsigned d = 0; d < 3; ++d)
            findIds(d);

        if (plan_.merged())
            leaveUnless(withinLaunch(arguments_));
        if (plan_.tiled())
            runTile();
        else
            call(body_, arguments_);
        builder_.CreateRetVoid();

        for (CallInst* site : calls_) {
            InlineFunctionInfo info;
            InlineFunction(*site, info);
        }
        body_.eraseFromParent();
        return entry_;
    }

private:
    using Arguments = SmallVector<Value*, BodyParameters + 1>;

    [[nodiscard]] unsigned mostThreads() const {
        if (plan_.merged())
            return mergedBlockThreads;
        const auto& required = variant_.kernel.info.requiredLocalSize;
        return required ? (*required)[0] * (*required)[1] * (*required)[2] : maxBlockThreads;
    }

    Function& declare() {
        LLVMContext& context = body_.getContext();
        SmallVector<Type*> contents = {ArrayType::get(builder_.getInt8Ty(), variant_.kernel.info.blockBytes)};
        if (plan_.merged())
            contents.push_back(ArrayType::get(builder_.getInt64Ty(), 3));
        const SmallVector<Type*> pointers(contents.size(), builder_.getPtrTy());
        Function& entry =
            *Function::Create(FunctionType::get(builder_.getVoidTy(), pointers, false), GlobalValue::ExternalLinkage,
                              entryName(variant_.kernel.info), body_.getParent());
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
        if (threads_)
            entry.addFnAttr("nvvm.reqntid", fmt::format("{}", fmt::join(*threads_, ",")));
        else
            entry.addFnAttr("nvvm.maxntid", std::to_string(mostThreads()));
        return entry;
    }

    /// An array of no size stands for the shared memory that the launch asks for.
    Value* declareLocalMemory() {
        auto* memory = new GlobalVariable(*body_.getParent(), ArrayType::get(builder_.getInt8Ty(), 0), false,
                                          GlobalValue::ExternalLinkage, nullptr, "weft_local", nullptr,
                                          GlobalValue::NotThreadLocal, LocalSpace);
        memory->setAlignment(Align(128));
        return builder_.CreateConstGEP1_32(builder_.getInt8Ty(), memory, gpu_.localPadding());
    }

    Value* id(std::uint64_t value) { return ConstantInt::get(idType_, value); }

    Value* readRegister(Intrinsic::ID name, std::uint64_t limit) {
        if (limit == 1)
            return id(0);
        CallInst* value = builder_.CreateIntrinsic(name, {});
        value->addRangeRetAttr({APInt(32, 0), APInt(32, limit)});
        return builder_.CreateZExt(value, idType_);
    }

    Value* multiply(Value* a, Value* b) { return builder_.CreateMul(a, b, "", /*HasNUW=*/true, /*HasNSW=*/true); }
    Value* add(Value* a, Value* b) { return builder_.CreateAdd(a, b, "", /*HasNUW=*/true, /*HasNSW=*/true); }

    void findIds(unsigned d) {
        const std::uint64_t items = variant_.facts.items(d).value_or(UINT32_MAX);
        Value* thread = readRegister(threadRegisters[d], threads_ ? (*threads_)[d] : items == 1 ? 1 : maxBlock[d]);
        Value* block = readRegister(blockRegisters[d], std::min(items, maxGrid[d]));
        if (plan_.merged()) {
            const bool oneGrid = items <= maxGrid[d] || (d == 0 && variant_.facts.narrowIds);
            if (!oneGrid)
                block = add(block, loadLaunchField(builder_, entry_.getArg(1), idType_, d * sizeof(std::uint64_t)));
            thread = add(multiply(block, readRegister(blockSizeRegisters[d], mergedBlockThreads + 1)), thread);
        }
        Value* step = id(d == 0 ? plan_.step : 1);
        Value* place = builder_.CreateURem(thread, step);
        Value* run = multiply(builder_.CreateUDiv(thread, step), step);
        arguments_[IdX + d] = add(multiply(run, id(plan_.tile[d])), place);
        arguments_[GroupX + d] = block;
    }

    Value* items(unsigned d) {
        if (const auto known = variant_.facts.items(d))
            return id(*known);
        return loadLaunchField(builder_, arguments_[LaunchBlock], idType_,
                               offsetof(WeftLaunch, items) + d * sizeof(WeftU64));
    }

    /// The work-item of this thread's tile that has the given number.
    Arguments itemOfTile(Value* number) {
        Arguments item = arguments_;
        for (unsigned d = 0; d < 3; ++d) {
            Value* place = builder_.CreateURem(number, id(plan_.tile[d]));
            item[IdX + d] = add(item[IdX + d], multiply(place, id(d == 0 ? plan_.step : 1)));
            number = builder_.CreateUDiv(number, id(plan_.tile[d]));
        }
        return item;
    }

    /// Whether the work-item exists: the last block may reach past the launch.
    Value* withinLaunch(const Arguments& item) {
        Value* within = builder_.getTrue();
        for (unsigned d = 0; d < 3; ++d)
            within = builder_.CreateAnd(builder_.CreateICmpULT(item[IdX + d], items(d)), within);
        return within;
    }

    /// A merged tile that is incomplete, or finds itself at an edge, falls back on one work-item at a time.
    void runTile() {
        Function& tile = buildTile(body_, variant_, plan_);
        Arguments arguments = arguments_;
        arguments.push_back(builder_.getInt32(1));
        if (!plan_.merged()) {
            call(tile, arguments);
            return;
        }
        BasicBlock* whole = newBlock();
        BasicBlock* oneByOne = newBlock();
        builder_.CreateCondBr(withinLaunch(itemOfTile(id(plan_.tileItems() - 1))), whole, oneByOne);
        builder_.SetInsertPoint(whole);
        leaveUnless(builder_.CreateNot(call(tile, arguments)));
        builder_.CreateBr(oneByOne);
        builder_.SetInsertPoint(oneByOne);
        runOneByOne();
    }

    void runOneByOne() {
        BasicBlock* before = builder_.GetInsertBlock();
        const auto [head, run, next, end] = std::array{newBlock(), newBlock(), newBlock(), newBlock()};
        builder_.CreateBr(head);
        builder_.SetInsertPoint(head);
        PHINode* number = builder_.CreatePHI(idType_, 2);
        const Arguments item = itemOfTile(number);
        builder_.CreateCondBr(withinLaunch(item), run, next);

        builder_.SetInsertPoint(run);
        call(body_, item);
        builder_.CreateBr(next);

        builder_.SetInsertPoint(next);
        Value* following = add(number, id(1));
        BranchInst* repeat = builder_.CreateCondBr(builder_.CreateICmpULT(following, id(plan_.tileItems())), head, end);
        LLVMContext& context = body_.getContext();
        repeat->setMetadata(
            LLVMContext::MD_loop,
            makePostTransformationMetadata(context, nullptr, {},
                                           {MDNode::get(context, MDString::get(context, "llvm.loop.unroll.disable"))}));
        number->addIncoming(id(0), before);
        number->addIncoming(following, next);
        builder_.SetInsertPoint(end);
    }

    Value* call(Function& function, const Arguments& arguments) {
        return calls_.emplace_back(builder_.CreateCall(&function, arguments));
    }

    BasicBlock* newBlock() { return BasicBlock::Create(body_.getContext(), "", &entry_); }

    void leaveUnless(Value* condition) {
        BasicBlock* stay = newBlock();
        BasicBlock* leave = newBlock();
        builder_.CreateCondBr(condition, stay, leave);
        ReturnInst::Create(body_.getContext(), leave);
        builder_.SetInsertPoint(stay);
    }

    Function& body_;
    const Variant& variant_;
    const Plan& plan_;
    const Gpu& gpu_;
    std::optional<cuda::Triple> threads_;
    IRBuilder<> builder_;
    Type* idType_;
    Function& entry_;
    Arguments arguments_ = Arguments(BodyParameters);
    SmallVector<CallInst*> calls_;
};

} // namespace

Function& buildEntry(Function& body, const Variant& variant, const Plan& plan, const Gpu& gpu) {
    return EntryBuilder(body, variant, plan, gpu).build();
}

} // namespace weft::cuda

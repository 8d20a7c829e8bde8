#include "compiler/optimize/primitives.hpp"

#include "cuda/codegen/steps.hpp"

#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/IntrinsicsNVPTX.h>
#include <llvm/IR/Module.h>

namespace weft::cuda {
using namespace llvm;
using compiler::Primitive;
namespace {

constexpr std::array<std::pair<StringLiteral, Intrinsic::ID>, 9> approximations = {{
    {"__weft_approx_exp2", Intrinsic::nvvm_ex2_approx_ftz},
    {"__weft_approx_log2", Intrinsic::nvvm_lg2_approx_ftz_f},
    {"__weft_approx_sin", Intrinsic::nvvm_sin_approx_ftz_f},
    {"__weft_approx_cos", Intrinsic::nvvm_cos_approx_ftz_f},
    {"__weft_approx_sqrt", Intrinsic::nvvm_sqrt_approx_ftz_f},
    {"__weft_approx_rsqrt", Intrinsic::nvvm_rsqrt_approx_ftz_f},
    {"__weft_approx_reciprocal", Intrinsic::nvvm_rcp_approx_ftz_f},
    {"__weft_approx_full_divide", Intrinsic::nvvm_div_full},
    {"__weft_approx_full_sqrt", Intrinsic::nvvm_sqrt_approx_f},
}};

void redirect(CallInst& call, Intrinsic::ID instruction) {
    const SmallVector<Value*> arguments(call.args());
    call.replaceAllUsesWith(IRBuilder<>(&call).CreateIntrinsic(call.getType(), instruction, arguments));
    call.eraseFromParent();
}

void lowerFilter(CallInst& call, Intrinsic::ID instruction) {
    IRBuilder<> builder(&call);
    CallInst* channels = builder.CreateIntrinsic(instruction, SmallVector<Value*>(call.args()));
    channels->setDoesNotAccessMemory();
    channels->addFnAttr(Attribute::WillReturn);
    Value* texel = PoisonValue::get(call.getType());
    for (unsigned channel = 0; channel < 4; ++channel)
        texel = builder.CreateInsertElement(texel, builder.CreateExtractValue(channels, channel), channel);
    call.replaceAllUsesWith(texel);
    call.eraseFromParent();
}

/// The GPU's conversion of a float to 32 bits saturates by itself, and takes NaN to zero.
void lowerSaturation(IntrinsicInst& call) {
    if (!call.getType()->isIntegerTy(32) || call.arg_size() != 1 || !call.getArgOperand(0)->getType()->isFloatTy())
        return;
    if (call.getIntrinsicID() == Intrinsic::fptosi_sat)
        redirect(call, Intrinsic::nvvm_f2i_rz);
    else if (call.getIntrinsicID() == Intrinsic::fptoui_sat)
        redirect(call, Intrinsic::nvvm_f2ui_rz);
}

} // namespace

void lowerPrimitives(Module& module) {
    const auto lower = [&](Primitive primitive, Intrinsic::ID instruction, auto operands) {
        compiler::replaceCalls(module, primitive, [&](IRBuilder<>& builder, CallInst& call) -> Value* {
            const SmallVector<Value*> arguments = operands(builder, call);
            Value* result = builder.CreateIntrinsic(call.getType(), instruction, arguments);
            return call.getType()->isVoidTy() ? nullptr : result;
        });
    };
    using Operands = SmallVector<Value*>;
    const auto warpThenArguments = [](IRBuilder<>& builder, CallInst& call) {
        Operands operands = {builder.CreateIntrinsic(Intrinsic::nvvm_activemask, {})};
        append_range(operands, call.args());
        return operands;
    };
    const auto genericPointer = [](IRBuilder<>& builder, CallInst& call) {
        return Operands{builder.CreateAddrSpaceCast(call.getArgOperand(0), builder.getPtrTy())};
    };

    lower(Primitive::Barrier, Intrinsic::nvvm_barrier_cta_sync_aligned_all,
          [](IRBuilder<>& builder, CallInst&) { return Operands{builder.getInt32(0)}; });
    lower(Primitive::Lane, Intrinsic::nvvm_read_ptx_sreg_laneid, [](IRBuilder<>&, CallInst&) { return Operands{}; });
    lower(Primitive::SubGroupBarrier, Intrinsic::nvvm_bar_warp_sync, warpThenArguments);
    lower(Primitive::Ballot, Intrinsic::nvvm_vote_ballot_sync, warpThenArguments);
    lower(Primitive::Shuffle, Intrinsic::nvvm_shfl_sync_idx_i32, [&](IRBuilder<>& builder, CallInst& call) {
        Operands operands = warpThenArguments(builder, call);
        operands.push_back(builder.getInt32(warpThreads - 1));
        return operands;
    });
    lower(Primitive::IsLocal, Intrinsic::nvvm_isspacep_shared, genericPointer);
    lower(Primitive::IsPrivate, Intrinsic::nvvm_isspacep_local, genericPointer);

    const auto lowerCalls = [&](StringRef name, Intrinsic::ID instruction, auto how) {
        if (Function* primitive = module.getFunction(name))
            for (User* call : make_early_inc_range(primitive->users()))
                how(*cast<CallInst>(call), instruction);
    };
    for (const auto& [name, instruction] : approximations)
        lowerCalls(name, instruction, redirect);
    lowerCalls("__weft_filter_plane", Intrinsic::nvvm_tex_unified_2d_v4f32_f32, lowerFilter);
    lowerCalls("__weft_filter_volume", Intrinsic::nvvm_tex_unified_3d_v4f32_f32, lowerFilter);
    for (Function& function : module)
        for (Instruction& instruction : make_early_inc_range(instructions(function)))
            if (auto* call = dyn_cast<IntrinsicInst>(&instruction))
                lowerSaturation(*call);
}

void hideConstants(Function& entry) {
    IRBuilder<> builder(&entry.getEntryBlock(), entry.getEntryBlock().getFirstNonPHIOrDbgOrAlloca());
    Value* zero = nullptr;
    for (Instruction& instruction : instructions(entry)) {
        auto* call = dyn_cast<IntrinsicInst>(&instruction);
        if (!call || !is_contained(make_second_range(approximations), call->getIntrinsicID()))
            continue;
        Use& operand = call->getArgOperandUse(call->arg_size() - 1);
        if (!isa<Constant>(operand))
            continue;
        Type* word = builder.getInt32Ty();
        if (!zero)
            zero = builder.CreateLShr(
                compiler::loadLaunchField(builder, entry.getArg(0), word, offsetof(WeftLaunch, work_dim)), 2);
        operand.set(
            builder.CreateBitCast(builder.CreateOr(zero, builder.CreateBitCast(operand, word)), call->getType()));
    }
}

} // namespace weft::cuda

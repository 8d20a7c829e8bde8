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

constexpr std::array<std::pair<StringLiteral, Intrinsic::ID>, 7> approximations = {{
    {"__weft_approx_exp2", Intrinsic::nvvm_ex2_approx_ftz},
    {"__weft_approx_log2", Intrinsic::nvvm_lg2_approx_ftz_f},
    {"__weft_approx_sin", Intrinsic::nvvm_sin_approx_ftz_f},
    {"__weft_approx_cos", Intrinsic::nvvm_cos_approx_ftz_f},
    {"__weft_approx_sqrt", Intrinsic::nvvm_sqrt_approx_ftz_f},
    {"__weft_approx_rsqrt", Intrinsic::nvvm_rsqrt_approx_ftz_f},
    {"__weft_approx_reciprocal", Intrinsic::nvvm_rcp_approx_ftz_f},
}};

void redirect(CallInst& call, Intrinsic::ID instruction) {
    call.replaceAllUsesWith(IRBuilder<>(&call).CreateIntrinsic(call.getType(), instruction, {call.getArgOperand(0)}));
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

    for (const auto& [name, instruction] : approximations)
        if (Function* primitive = module.getFunction(name))
            for (User* call : make_early_inc_range(primitive->users()))
                redirect(*cast<CallInst>(call), instruction);
    for (Function& function : module)
        for (Instruction& instruction : make_early_inc_range(instructions(function)))
            if (auto* call = dyn_cast<IntrinsicInst>(&instruction))
                lowerSaturation(*call);
}

} // namespace weft::cuda

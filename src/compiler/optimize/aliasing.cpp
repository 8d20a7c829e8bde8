// Records which accesses cannot overlap. Scopes are used rather than `noalias` parameters, which would also let
// accesses move across barriers.
#include "compiler/optimize/primitives.hpp"
#include "compiler/optimize/steps.hpp"

#include <llvm/Analysis/ScopedNoAliasAA.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/MDBuilder.h>

namespace weft::compiler {
using namespace llvm;
namespace {

constexpr StringLiteral smallTag = "weft.small";

MDNode* scopeNamed(LLVMContext& context, const Twine& name) {
    MDBuilder builder(context);
    return builder.createAliasScope(name.str(), builder.createAliasScopeDomain("weft"));
}

const Value* accessedPointer(const Instruction& instruction) {
    if (isa<AtomicRMWInst, AtomicCmpXchgInst>(instruction))
        return instruction.getOperand(0);
    return getLoadStorePointerOperand(&instruction);
}

class Marker {
public:
    Marker(Function& body, const Variant& variant) : body_(body), variant_(variant) {
        for (const ArgumentInfo& argument : variant.kernel.info.arguments) {
            if (argument.kind == ArgumentKind::Buffer)
                arguments_[argument.offset] = &argument;
            if (argument.kind == ArgumentKind::Image)
                arguments_[argument.offset + offsetof(WeftImage, data)] = &argument;
            if (argument.kind == ArgumentKind::Buffer || argument.kind == ArgumentKind::Image)
                scopes_.insert(scopeOf(argument));
        }
        scopes_.insert(scopeNamed(body.getContext(), "local"));
        scopes_.insert(scopeNamed(body.getContext(), "private"));
        writesIndirectly_ = any_of(instructions(body),
                                   [&](Instruction& instruction) { return writesThroughFoundPointer(instruction); });
    }

    void mark(Instruction& instruction) {
        LLVMContext& context = body_.getContext();
        if (variant_.facts.smallBuffers && instruction.getType()->isPointerTy() &&
            (argumentAt(instruction) || offsetOf(instruction) == offsetof(WeftLaunch, globals)))
            instruction.setMetadata(smallTag, MDNode::get(context, {}));
        const Value* pointer = accessedPointer(instruction);
        if (!pointer)
            return;

        SmallVector<const Value*> objects;
        getUnderlyingObjects(pointer, objects, nullptr, /*MaxLookup=*/0);
        SmallSetVector<Metadata*, 4> own;
        bool readOnly = variant_.facts.disjoint && !writesIndirectly_;
        for (const Value* object : objects) {
            const ArgumentInfo* argument = argumentAt(*object);
            if (!argument && object != body_.getArg(LocalMemory))
                return;
            own.insert(argument ? scopeOf(*argument) : scopeNamed(context, "local"));
            readOnly = readOnly && argument && !argument->written;
        }
        SmallVector<Metadata*> others(scopes_.begin(), scopes_.end());
        erase_if(others, [&](Metadata* scope) { return own.contains(scope); });
        instruction.setMetadata(LLVMContext::MD_alias_scope, MDNode::get(context, own.getArrayRef()));
        instruction.setMetadata(LLVMContext::MD_noalias, MDNode::get(context, others));
        if (const auto* load = dyn_cast<LoadInst>(&instruction); load && load->isSimple() && readOnly)
            instruction.setMetadata(LLVMContext::MD_invariant_load, MDNode::get(context, {}));
    }

private:
    /// With shared memory, a pointer that was found in memory may lead into an argument that is otherwise only read.
    bool writesThroughFoundPointer(Instruction& instruction) const {
        if (!instruction.mayWriteToMemory() || isa<LoadInst>(instruction))
            return false;
        SmallVector<const Value*> objects;
        const Value* target = accessedPointer(instruction);
        for (const Value* operand : instruction.operand_values())
            if (target ? operand == target : operand->getType()->isPointerTy())
                getUnderlyingObjects(operand, objects, nullptr, /*MaxLookup=*/0);
        return any_of(objects,
                      [&](const Value* object) { return isa<LoadInst, IntToPtrInst>(object) && !argumentAt(*object); });
    }

    /// Where in the launch block `object` was found.
    std::optional<std::uint32_t> offsetOf(const Value& object) const {
        const auto* load = dyn_cast<LoadInst>(isa<IntToPtrInst>(object) ? cast<User>(object).getOperand(0) : &object);
        return load ? launchOffset(*load->getPointerOperand(), body_.getArg(LaunchBlock), body_.getDataLayout())
                    : std::nullopt;
    }

    /// The argument whose memory starts at `object`.
    const ArgumentInfo* argumentAt(const Value& object) const {
        const auto offset = offsetOf(object);
        return offset ? arguments_.lookup(*offset) : nullptr;
    }

    /// Arguments that are only read may overlap each other, which does no harm: loads never conflict.
    MDNode* scopeOf(const ArgumentInfo& argument) const {
        const bool alone = variant_.facts.disjoint && argument.written;
        return scopeNamed(body_.getContext(), alone ? "buffer at " + Twine(argument.offset) : Twine("buffers"));
    }

    Function& body_;
    const Variant& variant_;
    DenseMap<std::uint32_t, const ArgumentInfo*> arguments_;
    SmallSetVector<Metadata*, 8> scopes_;
    bool writesIndirectly_ = false;
};

} // namespace

void markMemory(Function& body, const Variant& variant) {
    Marker marker(body, variant);
    for (Instruction& instruction : instructions(body))
        marker.mark(instruction);
}

bool mayOverlap(const Instruction& a, const Instruction& b) {
    const Value* first = accessedPointer(a);
    const Value* second = accessedPointer(b);
    if (a.hasMetadata(LLVMContext::MD_invariant_load) || b.hasMetadata(LLVMContext::MD_invariant_load))
        return false;
    if (!first || !second)
        return true;
    const auto space = [](const Value* pointer) {
        const unsigned number = pointer->getType()->getPointerAddressSpace();
        return number == ConstantSpace ? unsigned{GlobalSpace} : number;
    };
    if (space(first) != space(second) && space(first) != GenericSpace && space(second) != GenericSpace)
        return false;
    const auto mayAlias = [](const Instruction& scoped, const Instruction& other) {
        return ScopedNoAliasAAResult::mayAliasInScopes(scoped.getMetadata(LLVMContext::MD_alias_scope),
                                                       other.getMetadata(LLVMContext::MD_noalias));
    };
    return mayAlias(a, b) && mayAlias(b, a);
}

void markPrivate(Instruction& access) {
    LLVMContext& context = access.getContext();
    access.setMetadata(LLVMContext::MD_alias_scope, MDNode::get(context, scopeNamed(context, "private")));
}

bool isSmallObject(const Value& object) {
    // A body's own pointer parameters are the launch block, local memory and private memory.
    if (isa<Argument, AllocaInst, GlobalVariable>(object))
        return true;
    const auto* instruction = dyn_cast<Instruction>(&object);
    return instruction && instruction->hasMetadata(smallTag);
}

} // namespace weft::compiler

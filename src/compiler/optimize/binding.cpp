// Gives the primitives and the launch block the values that a device and a variant know.
#include "compiler/optimize/primitives.hpp"
#include "compiler/optimize/steps.hpp"

#include <llvm/ADT/SetOperations.h>
#include <llvm/Analysis/ConstantFolding.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/MDBuilder.h>
#include <llvm/IR/Module.h>

#include <set>

namespace weft::compiler {
using namespace llvm;
namespace {

constexpr std::uint32_t wordBytes = 4;
constexpr std::uint32_t localSizeLimit = 1U << 16;
/// Bounds the time that each launch spends checking facts.
constexpr std::size_t factLimit = 96;
constexpr std::uint32_t indexedFactBytes = 128;

/// The words that a load of `bytes` at `offset` touches.
auto wordsOf(std::uint32_t offset, std::uint64_t bytes) {
    return map_range(seq<std::uint32_t>(offset / wordBytes, divideCeil(offset + bytes, wordBytes)),
                     [](std::uint32_t word) { return word * wordBytes; });
}

Constant* knownValue(const LoadInst& load, std::uint32_t offset, const Facts& facts) {
    const DataLayout& layout = load.getDataLayout();
    SmallVector<std::uint32_t> words;
    for (const std::uint32_t word : wordsOf(offset, layout.getTypeStoreSize(load.getType()))) {
        const auto value = facts.word(word);
        if (!value)
            return nullptr;
        words.push_back(*value);
    }
    return ConstantFoldLoadFromConst(ConstantDataArray::get(load.getContext(), words), load.getType(),
                                     APInt(64, offset % wordBytes), layout);
}

/// The offset and length of the part of the launch block that a load may read. An index into a small argument may
/// become a constant once a loop is unrolled, so such a load counts as reading all of it.
std::pair<std::uint32_t, std::uint64_t> reachOf(const LoadInst& load, const KernelInfo& kernel) {
    const DataLayout& layout = load.getDataLayout();
    const Value* pointer = load.getPointerOperand();
    if (const auto offset = launchOffset(*pointer, nullptr, layout))
        return {*offset, layout.getTypeStoreSize(load.getType())};
    while (const auto* step = dyn_cast<GEPOperator>(pointer)) {
        pointer = step->getPointerOperand();
        const auto offset = launchOffset(*pointer, nullptr, layout);
        for (const ArgumentInfo& argument : offset ? ArrayRef(kernel.arguments) : ArrayRef<ArgumentInfo>())
            if (*offset - argument.offset < argument.size && argument.size <= indexedFactBytes)
                return {argument.offset, argument.size};
    }
    return {0, 0};
}

void setRange(Value* load, std::uint64_t least, std::uint64_t limit) {
    const unsigned bits = load->getType()->getIntegerBitWidth();
    cast<LoadInst>(load)->setMetadata(LLVMContext::MD_range,
                                      MDBuilder(load->getContext()).createRange({bits, least}, {bits, limit}));
}

/// The ids of a work-item, in terms of a body's parameters.
struct Ids {
    std::array<Value*, 3> item{};
    std::array<Value*, 3> group{};
    std::array<Value*, 3> local{};

    Ids(IRBuilder<>& builder, Function& body, Layout layout) {
        Value* flat = body.getArg(IdX);
        for (unsigned d = 0; d < 3; ++d) {
            Value* id = body.getArg(IdX + d);
            Value* size = loadLocalSize(builder, body.getArg(LaunchBlock), d);
            size = builder.CreateZExt(size, id->getType());
            if (layout == Layout::Merged) {
                item[d] = id;
                group[d] = builder.CreateUDiv(id, size);
                local[d] = builder.CreateURem(id, size);
                continue;
            }
            if (layout == Layout::Flat) {
                id = d == 2 ? flat : builder.CreateURem(flat, size);
                flat = builder.CreateUDiv(flat, size);
            }
            local[d] = id;
            group[d] = body.getArg(GroupX + d);
            const bool narrow = id->getType()->isIntegerTy(32);
            item[d] = builder.CreateAdd(builder.CreateMul(group[d], size, "", true, narrow), id, "", true, narrow);
        }
    }
};

/// What each id parameter stays below, if that is known.
std::optional<std::uint64_t> idLimit(unsigned parameter, const Facts& facts, Layout layout) {
    const std::optional<std::uint64_t> narrow = facts.narrowIds ? std::optional(1U << 31) : std::nullopt;
    if (parameter >= GroupX)
        return narrow;
    if (layout == Layout::Merged)
        return facts.narrowIds ? std::optional(facts.items(parameter).value_or(1U << 31)) : std::nullopt;
    if (layout == Layout::Grouped)
        return facts.localSize(parameter).value_or(localSizeLimit);
    std::uint64_t items = 1;
    for (unsigned d = 0; d < 3; ++d)
        items *= facts.localSize(d).value_or(localSizeLimit);
    return std::min<std::uint64_t>(items, localSizeLimit);
}

} // namespace

void bindTarget(Module& module, const Target& target) {
    const auto bind = [&](Primitive primitive, unsigned value) {
        replaceCalls(module, primitive, [&](auto&, CallInst& call) { return ConstantInt::get(call.getType(), value); });
    };
    bind(Primitive::SubGroupWidth, target.subGroupWidth);
    bind(Primitive::OnGpu, target.gpu);
    bind(Primitive::HasFma, target.fma);
}

void findFactOffsets(const Function& kernel, Prepared& prepared) {
    std::set<std::uint32_t> formats;
    std::set<std::uint32_t> eligible;
    set_union(eligible, wordsOf(0, offsetof(WeftLaunch, globals)));
    for (const ArgumentInfo& argument : prepared.info.arguments) {
        if (argument.kind == ArgumentKind::Sampler)
            formats.insert(argument.offset);
        if (argument.kind == ArgumentKind::Image) {
            set_union(formats, wordsOf(argument.offset, offsetof(WeftImage, data)));
            set_union(eligible, wordsOf(argument.offset + offsetof(WeftImage, row_pitch),
                                        offsetof(WeftImage, version) - offsetof(WeftImage, row_pitch)));
        }
        if (argument.kind == ArgumentKind::Value || argument.kind == ArgumentKind::Local)
            set_union(eligible, wordsOf(argument.offset, argument.size));
    }

    // The code around the body reads the sizes, and late calls read their images.
    std::set<std::uint32_t> useful = formats;
    set_union(useful, wordsOf(offsetof(WeftLaunch, local_size), sizeof(WeftLaunch::local_size)));
    set_union(useful, wordsOf(offsetof(WeftLaunch, items), sizeof(WeftLaunch::items)));
    for (const ArgumentInfo& argument : prepared.info.arguments)
        if (argument.kind == ArgumentKind::Image)
            set_union(useful, make_range(eligible.lower_bound(argument.offset),
                                         eligible.lower_bound(argument.offset + argument.size)));
    // Knowing a float saves nothing, and floats often change from launch to launch.
    for (const Instruction& instruction : instructions(kernel)) {
        const auto* load = dyn_cast<LoadInst>(&instruction);
        if (!load || !load->getType()->isIntOrIntVectorTy())
            continue;
        const auto [offset, bytes] = reachOf(*load, prepared.info);
        for (const std::uint32_t word : wordsOf(offset, bytes))
            if (eligible.contains(word) && useful.size() < factLimit)
                useful.insert(word);
    }
    prepared.formatOffsets.assign(formats.begin(), formats.end());
    prepared.factOffsets.assign(useful.begin(), useful.end());
}

Function& bindIds(Function& kernel, const Variant& variant, Layout layout) {
    Module& module = *kernel.getParent();
    LLVMContext& context = module.getContext();
    SmallVector<Type*> parameters(LaunchBlock, Type::getIntNTy(context, variant.facts.narrowIds ? 32 : 64));
    parameters.append({PointerType::get(context, ConstantSpace), PointerType::get(context, LocalSpace)});
    Function& body = *Function::Create(FunctionType::get(Type::getVoidTy(context), parameters, false),
                                       GlobalValue::ExternalLinkage, "weft.body", module);
    body.setDoesNotThrow();
    body.setConvergent();
    body.splice(body.end(), &kernel);
    kernel.eraseFromParent();

    for (auto [argument, name] : zip_equal(body.args(), std::array{"x", "y", "z", "gx", "gy", "gz", "launch", "local"}))
        argument.setName(name);
    body.addParamAttrs(LaunchBlock, AttrBuilder(context)
                                        .addDereferenceableAttr(variant.kernel.info.blockBytes)
                                        .addAlignmentAttr(128)
                                        .addAttribute(Attribute::ReadOnly));
    body.addParamAttrs(LocalMemory, AttrBuilder(context).addAlignmentAttr(128));
    for (unsigned parameter = 0; parameter < BodyParameters; ++parameter) {
        body.addParamAttr(parameter, Attribute::NoUndef);
        if (const auto limit = parameter < LaunchBlock ? idLimit(parameter, variant.facts, layout) : std::nullopt) {
            const unsigned bits = parameters[parameter]->getIntegerBitWidth();
            body.addParamAttrs(parameter, AttrBuilder(context).addRangeAttr({APInt(bits, 0), APInt(bits, *limit)}));
        }
    }

    IRBuilder<> builder(&body.getEntryBlock(), body.getEntryBlock().getFirstNonPHIOrDbgOrAlloca());
    const Ids ids(builder, body, layout);
    const auto bind = [&](Primitive primitive, Value* value) {
        replaceCalls(module, primitive, [&](IRBuilder<>& site, CallInst& call) {
            return site.CreateZExtOrBitCast(value, call.getType());
        });
    };
    for (unsigned d = 0; d < 3; ++d) {
        bind(along(Primitive::ItemX, d), ids.item[d]);
        bind(along(Primitive::GroupX, d), ids.group[d]);
        bind(along(Primitive::LocalX, d), ids.local[d]);
    }
    bind(Primitive::Launch, body.getArg(LaunchBlock));
    bind(Primitive::LocalMemory, body.getArg(LocalMemory));
    return body;
}

void bindFacts(Function& body, const Facts& facts) {
    Argument* block = body.getArg(LaunchBlock);
    for (Instruction& instruction : make_early_inc_range(instructions(body))) {
        auto* load = dyn_cast<LoadInst>(&instruction);
        if (!load || getUnderlyingObject(load->getPointerOperand()) != block)
            continue;
        load->setMetadata(LLVMContext::MD_invariant_load, MDNode::get(body.getContext(), {}));
        const auto offset = launchOffset(*load->getPointerOperand(), block, body.getDataLayout());
        if (!offset)
            continue;

        IRBuilder<> builder(load);
        Value* known = knownValue(*load, *offset, facts);
        if (!known && facts.narrowIds && *offset < offsetof(WeftLaunch, local_size) &&
            load->getType()->isIntegerTy(64)) {
            Value* low = loadLaunchField(builder, block, builder.getInt32Ty(), *offset);
            setRange(low, 0, 1U << 31);
            known = builder.CreateZExt(low, load->getType());
        }
        if (known) {
            load->replaceAllUsesWith(known);
            load->eraseFromParent();
        } else if (*offset >= offsetof(WeftLaunch, local_size) && *offset < offsetof(WeftLaunch, work_dim) &&
                   load->getType()->isIntegerTy(32)) {
            setRange(load, 1, localSizeLimit);
        }
    }
}

} // namespace weft::compiler

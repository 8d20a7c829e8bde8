#include "compiler/program/reflection.hpp"

#include "builtins/enqueue/abi.h"
#include "compiler/library.hpp"
#include "compiler/program/bitcode.hpp"
#include "compiler/program/blocks.hpp"
#include "compiler/program/opaque_types.hpp"
#include "compiler/program/reach.hpp"
#include "compiler/program/variables.hpp"
#include "compiler/program/written_pointers.hpp"
#include "support/error.hpp"

#include <fmt/format.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringSwitch.h>
#include <llvm/IR/Constants.h>

#include <map>

namespace weft::compiler {
namespace {

using namespace llvm;

/// The launch block's own alignment.
constexpr Align maxArgumentAlignment = Align::Constant<128>();
constexpr std::uint64_t maxBlockBytes = 1 << 20;

/// What one of the kernel_arg_ lists says about `argument`; empty where a module has no such list.
StringRef argumentText(const Argument& argument, StringRef list) {
    const MDNode* node = argument.getParent()->getMetadata(list);
    return node != nullptr ? cast<MDString>(node->getOperand(argument.getArgNo()))->getString() : "";
}

cl_kernel_arg_type_qualifier typeQualifier(const Argument& argument) {
    cl_kernel_arg_type_qualifier qualifier = CL_KERNEL_ARG_TYPE_NONE;
    for (const StringRef word : split(argumentText(argument, "kernel_arg_type_qual"), ' '))
        qualifier |= StringSwitch<cl_kernel_arg_type_qualifier>(word)
                         .Case("const", CL_KERNEL_ARG_TYPE_CONST)
                         .Case("restrict", CL_KERNEL_ARG_TYPE_RESTRICT)
                         .Case("volatile", CL_KERNEL_ARG_TYPE_VOLATILE)
                         .Case("pipe", CL_KERNEL_ARG_TYPE_PIPE)
                         .Default(0);
    return qualifier;
}

/// Zero if the type is not an image.
cl_mem_object_type imageTypeOf(StringRef type) {
    return StringSwitch<cl_mem_object_type>(type)
        .Case("image1d_t", CL_MEM_OBJECT_IMAGE1D)
        .Case("image1d_buffer_t", CL_MEM_OBJECT_IMAGE1D_BUFFER)
        .Case("image1d_array_t", CL_MEM_OBJECT_IMAGE1D_ARRAY)
        .Cases({"image2d_t", "image2d_depth_t"}, CL_MEM_OBJECT_IMAGE2D)
        .Cases({"image2d_array_t", "image2d_array_depth_t"}, CL_MEM_OBJECT_IMAGE2D_ARRAY)
        .Case("image3d_t", CL_MEM_OBJECT_IMAGE3D)
        .Default(0);
}

/// For an image or a pipe.
void describeAccess(StringRef access, ArgumentInfo& info) {
    info.kind = info.isPipe() ? ArgumentKind::Buffer : ArgumentKind::Image;
    info.addressQualifier = CL_KERNEL_ARG_ADDRESS_GLOBAL;
    info.accessQualifier = StringSwitch<cl_kernel_arg_access_qualifier>(access)
                               .Case("write_only", CL_KERNEL_ARG_ACCESS_WRITE_ONLY)
                               .Case("read_write", CL_KERNEL_ARG_ACCESS_READ_WRITE)
                               .Default(CL_KERNEL_ARG_ACCESS_READ_ONLY);
    info.written = info.isPipe() || info.accessQualifier != CL_KERNEL_ARG_ACCESS_READ_ONLY;
}

void describePointer(unsigned space, bool written, ArgumentInfo& info) {
    info.kind = space == LocalSpace ? ArgumentKind::Local : ArgumentKind::Buffer;
    info.written = written && space != ConstantSpace;
    switch (space) {
    case LocalSpace: info.addressQualifier = CL_KERNEL_ARG_ADDRESS_LOCAL; break;
    case ConstantSpace: info.addressQualifier = CL_KERNEL_ARG_ADDRESS_CONSTANT; break;
    default: info.addressQualifier = CL_KERNEL_ARG_ADDRESS_GLOBAL; break;
    }
}

/// Everything but its place in the launch block.
ArgumentInfo describeArgument(const Argument& argument, bool written) {
    ArgumentInfo info;
    info.name = argumentText(argument, "kernel_arg_name");
    info.typeName = argumentText(argument, "kernel_arg_type");
    info.typeQualifier = typeQualifier(argument);
    info.written = false;

    const Type* type = argument.getType();
    // Only the name tells: in translated SPIR-V all these types are pointers.
    const StringRef baseType = argumentText(argument, "kernel_arg_base_type");
    info.imageType = imageTypeOf(baseType);
    if (info.imageType != 0 || info.isPipe())
        describeAccess(argumentText(argument, "kernel_arg_access_qual"), info);
    else if (is_contained({"queue_t", "opencl.queue_t", "spirv.Queue"}, baseType))
        info.isQueue = true;
    else if (baseType == "sampler_t")
        info.kind = ArgumentKind::Sampler;
    else if (type->isPointerTy() && !argument.hasByValAttr())
        describePointer(type->getPointerAddressSpace(), written, info);
    return info;
}

std::pair<std::uint64_t, Align> sizeAndAlignment(const Argument& argument, ArgumentKind kind) {
    switch (kind) {
    case ArgumentKind::Local:
    case ArgumentKind::Sampler: return {sizeof(WeftU32), Align::Of<WeftU32>()};
    case ArgumentKind::Image: return {sizeof(WeftImage), Align::Of<WeftImage>()};
    default: break;
    }
    const DataLayout& layout = argument.getParent()->getDataLayout();
    Type* type = argument.hasByValAttr() ? argument.getParamByValType() : argument.getType();
    const Align wanted = argument.hasByValAttr() ? argument.getParamAlign().valueOrOne() : Align();
    return {layout.getTypeAllocSize(type),
            std::clamp(std::max(wanted, layout.getABITypeAlign(type)), Align::Of<WeftU32>(), maxArgumentAlignment)};
}

void describeArguments(const Function& kernel, const DenseSet<const Value*>& written, KernelInfo& info) {
    std::uint64_t end = sizeof(WeftLaunch);
    for (const Argument& argument : drop_begin(kernel.args(), isBlockKernel(kernel) ? 1 : 0)) {
        ArgumentInfo& described = info.arguments.emplace_back(describeArgument(argument, written.contains(&argument)));
        const auto [size, alignment] = sizeAndAlignment(argument, described.kind);
        described.offset = alignTo(end, alignment);
        described.size = size;
        end = described.offset + size;
        require(end <= maxBlockBytes, CL_BUILD_PROGRAM_FAILURE, "error: the arguments of '{}' take more than {} bytes",
                info.name, maxBlockBytes);
        info.observesGroups |= described.kind == ArgumentKind::Local;
    }
    info.blockBytes = alignTo(end, 8);
}

std::vector<std::uint32_t> numbers(const MDNode& node) {
    std::vector<std::uint32_t> values;
    for (const MDOperand& operand : node.operands())
        values.push_back(mdconst::extract<ConstantInt>(operand)->getZExtValue());
    return values;
}

std::string hintedTypeName(const MDNode& hint) {
    const Type* type = cast<ValueAsMetadata>(hint.getOperand(0))->getType();
    const unsigned sizeIndex = Log2_32(std::max(type->getScalarSizeInBits() / 8, 1U)) % 4;
    std::string name = std::array{"", "half", "float", "double"}.at(sizeIndex);
    if (type->isIntOrIntVectorTy()) {
        name = mdconst::extract<ConstantInt>(hint.getOperand(1))->isZero() ? "u" : "";
        name += std::array{"char", "short", "int", "long"}.at(sizeIndex);
    }
    if (const auto* vector = dyn_cast<FixedVectorType>(type))
        name += std::to_string(vector->getNumElements());
    return name;
}

void describeAttributes(const Function& kernel, KernelInfo& info) {
    std::vector<std::string> attributes;
    if (const MDNode* hint = kernel.getMetadata("vec_type_hint"))
        attributes.push_back(fmt::format("vec_type_hint({})", hintedTypeName(*hint)));
    for (const char* name : {"work_group_size_hint", "reqd_work_group_size", "intel_reqd_sub_group_size"})
        if (const MDNode* node = kernel.getMetadata(name))
            attributes.push_back(fmt::format("{}({})", name, fmt::join(numbers(*node), ",")));
    info.attributes = join(attributes, " ");

    if (const MDNode* node = kernel.getMetadata("reqd_work_group_size")) {
        std::vector<std::uint32_t> size = numbers(*node);
        size.resize(3, 1);
        info.requiredLocalSize = {size[0], size[1], size[2]};
    }
    if (const MDNode* node = kernel.getMetadata("intel_reqd_sub_group_size")) {
        info.requiredSubGroupSize = numbers(*node).at(0);
        require(is_contained(subGroupSizes, info.requiredSubGroupSize), CL_BUILD_PROGRAM_FAILURE,
                "error: kernel '{}' requires sub-groups of {}, and the sizes are {}", info.name,
                info.requiredSubGroupSize, fmt::format("{}", fmt::join(subGroupSizes, ", ")));
    }
    // A block may be enqueued by a program that wants uniform groups, so the size chosen for it always divides.
    info.requiresUniformGroups =
        isBlockKernel(kernel) || kernel.getFnAttribute("uniform-work-group-size").getValueAsBool();
}

bool builtinObservesGroups(StringRef name) {
    return name.contains("group") || name.starts_with("get_local_") || name == "get_enqueued_local_size" ||
           name == "barrier";
}

void describeUses(const Reach& reach, KernelInfo& info) {
    for (const GlobalValue* global : reach.globals) {
        if (!global->isDeclaration())
            continue;
        const auto* function = dyn_cast<Function>(global);
        require(function != nullptr, CL_BUILD_PROGRAM_FAILURE,
                "error: kernel '{}' uses the variable '{}', which is declared but not defined", info.name,
                global->getName().str());
        const bool isPrintf = function->getName() == "printf";
        if (!isPrintf && !function->isIntrinsic() && function->getName() != samplerInitializer &&
            !isBuiltin(function->getName()))
            fail(CL_BUILD_PROGRAM_FAILURE, "error: kernel '{}' calls '{}', which is undefined on this device",
                 info.name, sourceName(*function).str());
        info.usesPrintf |= isPrintf;
        info.observesGroups |= builtinObservesGroups(sourceName(*function));
    }
    info.privateBytes = reach.privateBytes;
    info.localBytes = layOutLocals(reach.globals).bytes;
    info.observesGroups |= info.localBytes != 0 || reach.hasAssembly;
}

/// A block's literal will follow, as aligned as the launch block itself.
void endLaunchBlock(bool enqueues, bool isBlock, KernelInfo& info) {
    if (enqueues)
        info.enqueuerOffset = std::exchange(info.blockBytes, info.blockBytes + sizeof(WeftEnqueuer));
    if (isBlock)
        info.blockBytes = alignTo(info.blockBytes, maxArgumentAlignment);
}

bool enqueues(const Reach& reach) {
    return any_of(reach.globals, [](const GlobalValue* global) {
        return global->isDeclaration() && needsEnqueuer(sourceName(cast<Function>(*global)));
    });
}

/// In the order that they must run.
std::vector<Function*> constructorsOf(Module& module) {
    std::multimap<std::uint64_t, Function*> ranked;
    if (const GlobalVariable* list = module.getNamedGlobal("llvm.global_ctors"); list && list->hasInitializer())
        for (const Value* entry : list->getInitializer()->operand_values())
            if (const auto* fields = dyn_cast<ConstantStruct>(entry))
                if (auto* function = dyn_cast<Function>(fields->getOperand(1)); function && !function->isDeclaration())
                    ranked.emplace(fields->getOperand(0)->getUniqueInteger().getZExtValue(), function);
    return {make_second_range(ranked).begin(), make_second_range(ranked).end()};
}

} // namespace

ProgramKernels describeKernels(Module& module) {
    const DenseSet<const Value*> written = writtenPointers(module);
    ReachAnalysis analysis;
    const std::vector<Function*> constructors = constructorsOf(module);
    const auto describe = [&](Function& function) {
        KernelInfo info;
        info.hidden = isBlockKernel(function) || is_contained(constructors, &function);
        info.name = function.getName();
        info.observesGroups = false;
        describeArguments(function, written, info);
        describeAttributes(function, info);
        const Reach reach = analysis.of(function);
        describeUses(reach, info);
        endLaunchBlock(enqueues(reach), isBlockKernel(function), info);
        return info;
    };

    ProgramKernels kernels;
    for (Function* constructor : constructors)
        require(kernels.constructors.emplace_back(describe(*constructor)).blockBytes == sizeof(WeftLaunch),
                CL_BUILD_PROGRAM_FAILURE, "error: a program-scope object's constructor cannot enqueue");
    for (Function& function : module)
        if (function.getCallingConv() == CallingConv::SPIR_KERNEL && !function.isDeclaration() &&
            !is_contained(constructors, &function))
            (isBlockKernel(function) ? kernels.blocks : kernels.entries).push_back(describe(function));
    // Children print into their ancestor's buffer.
    if (any_of(kernels.blocks, std::mem_fn(&KernelInfo::usesPrintf)))
        for (KernelInfo& kernel : kernels.entries)
            kernel.usesPrintf |= kernel.enqueuerOffset != 0;
    return kernels;
}

} // namespace weft::compiler

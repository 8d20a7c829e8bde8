#include "compiler/program/reflection.hpp"

#include "builtins/abi.h"
#include "compiler/library.hpp"
#include "compiler/program/bitcode.hpp"
#include "compiler/program/opaque_types.hpp"
#include "compiler/program/reach.hpp"
#include "compiler/program/variables.hpp"
#include "compiler/program/written_pointers.hpp"
#include "support/error.hpp"

#include <fmt/format.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringSwitch.h>
#include <llvm/IR/Constants.h>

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

void describeImage(StringRef access, ArgumentInfo& info) {
    info.kind = ArgumentKind::Image;
    info.addressQualifier = CL_KERNEL_ARG_ADDRESS_GLOBAL;
    info.accessQualifier = StringSwitch<cl_kernel_arg_access_qualifier>(access)
                               .Case("write_only", CL_KERNEL_ARG_ACCESS_WRITE_ONLY)
                               .Case("read_write", CL_KERNEL_ARG_ACCESS_READ_WRITE)
                               .Default(CL_KERNEL_ARG_ACCESS_READ_ONLY);
    info.written = info.accessQualifier != CL_KERNEL_ARG_ACCESS_READ_ONLY;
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
    const bool needsDeviceFeature =
        baseType == "queue_t" || argumentText(argument, "kernel_arg_type_qual").contains("pipe");
    require(!needsDeviceFeature, CL_BUILD_PROGRAM_FAILURE,
            "error: argument '{}' of '{}' needs pipes or device-side enqueue, which this device lacks", info.name,
            argument.getParent()->getName().str());
    info.imageType = imageTypeOf(baseType);
    if (info.imageType != 0)
        describeImage(argumentText(argument, "kernel_arg_access_qual"), info);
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
    for (const Argument& argument : kernel.args()) {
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
    info.requiresUniformGroups = kernel.getFnAttribute("uniform-work-group-size").getValueAsBool();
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

} // namespace

std::vector<KernelInfo> describeKernels(Module& module) {
    const DenseSet<const Value*> written = writtenPointers(module);
    ReachAnalysis reach;
    std::vector<KernelInfo> kernels;
    for (Function& function : module) {
        if (function.getCallingConv() != CallingConv::SPIR_KERNEL || function.isDeclaration())
            continue;
        KernelInfo& info = kernels.emplace_back();
        info.name = function.getName();
        info.observesGroups = false;
        describeArguments(function, written, info);
        describeAttributes(function, info);
        describeUses(reach.of(function), info);
    }
    return kernels;
}

} // namespace weft::compiler

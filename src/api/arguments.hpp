// Setting a kernel's arguments, for clSetKernelArg and its kin, and for the updates of a command buffer.
#pragma once

#include "core/kernel.hpp"

namespace weft::api {

/// Throws CL_INVALID_ARG_INDEX.
const compiler::ArgumentInfo& parameterOf(const core::Kernel& kernel, cl_uint index);

void setArgument(core::Kernel& kernel, cl_uint index, size_t bytes, const void* value);
void setSharedPointer(core::Kernel& kernel, cl_uint index, const void* pointer);
void setExecutionInfo(core::Kernel& kernel, cl_kernel_exec_info name, size_t bytes, const void* value);

/// Throws CL_INVALID_KERNEL_ARGS.
void checkArgumentsSet(const core::Kernel& kernel);

} // namespace weft::api

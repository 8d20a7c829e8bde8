#pragma once

#include "compiler/check/abi.hpp"
#include "core/kernel.hpp"

namespace weft::core {

/// The memory that each of the kernel's arguments, as they are now set, lets it use.
std::vector<compiler::check::Bounds> boundsOfArguments(const Kernel& kernel, Device& device);

} // namespace weft::core

#pragma once

#include <cstdint>

namespace weft::compiler {

/// spir64's numbers for them.
enum AddressSpace : std::uint8_t { PrivateSpace, GlobalSpace, ConstantSpace, LocalSpace, GenericSpace };

} // namespace weft::compiler

// Tells debuggers and profilers about loaded code.
#pragma once

#include <llvm/ExecutionEngine/RuntimeDyld.h>

#include <memory>
#include <string>
#include <string_view>

namespace weft::cpu {

/// Where announceCode() writes a source that exists only in memory.
std::string pathForSource(std::string_view name, std::string_view contents);

/// If the object has DWARF, writes out its sources, adds its functions to perf's map, and registers it with gdb for as
/// long as the result lives.
std::shared_ptr<void> announceCode(const llvm::object::ObjectFile& object, const llvm::RuntimeDyld& linker,
                                   const llvm::RuntimeDyld::LoadedObjectInfo& loaded);

} // namespace weft::cpu

// Finding libweft.so, and whether programs will.
#pragma once

#include "inspect/inspector.hpp"

#include <filesystem>

namespace weft::tool {

/// The library that belongs to this command. These throw if it cannot be loaded.
std::filesystem::path libraryPath();
const inspect::Inspector& inspector();

/// The folder of the tarball's own ICD loader, if the system has no loader. Otherwise it is empty.
std::filesystem::path spareLoaderFolder();

/// Whether the system's ICD loader offers this library to programs, and if not, what to do.
std::string describeRegistration();

} // namespace weft::tool

// Writing files from inside someone else's process, in folders that other users may reach.
#pragma once

#include <filesystem>
#include <string_view>
#include <sys/stat.h>

namespace weft {

/// Whether this user owns it, and nobody else may write it.
bool isPrivate(const struct stat& status);
bool isPrivate(const std::filesystem::path& path);

/// Makes the folder unless it exists. Returns whether it is private.
bool makePrivateFolder(const std::filesystem::path& folder);

/// Readers see all of the new contents, or none.
bool writeThenRename(const std::filesystem::path& path, std::string_view contents);

/// In one piece, even among other processes. Refuses a link, and a file of another user's.
bool appendToOwnFile(const std::filesystem::path& path, std::string_view text);

} // namespace weft

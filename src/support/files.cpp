#include "support/files.hpp"

#include <cstdio>
#include <cstdlib>
#include <fcntl.h>
#include <unistd.h>

namespace weft {

bool isPrivate(const struct stat& status) {
    return status.st_uid == geteuid() && (status.st_mode & (S_IWGRP | S_IWOTH)) == 0;
}

bool isPrivate(const std::filesystem::path& path) {
    struct stat status{};
    return stat(path.c_str(), &status) == 0 && isPrivate(status);
}

bool makePrivateFolder(const std::filesystem::path& folder) {
    mkdir(folder.c_str(), S_IRWXU);
    return isPrivate(folder);
}

bool writeThenRename(const std::filesystem::path& path, std::string_view contents) {
    std::string temporary = path.native() + ".XXXXXX";
    const int descriptor = mkostemp(temporary.data(), O_CLOEXEC);
    if (descriptor < 0)
        return false;
    const bool written = write(descriptor, contents.data(), contents.size()) == std::ssize(contents);
    if (close(descriptor) == 0 && written && std::rename(temporary.c_str(), path.c_str()) == 0)
        return true;
    unlink(temporary.c_str());
    return false;
}

bool appendToOwnFile(const std::filesystem::path& path, std::string_view text) {
    const int descriptor =
        open(path.c_str(), O_WRONLY | O_APPEND | O_CREAT | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC, S_IRUSR | S_IWUSR);
    if (descriptor < 0)
        return false;
    struct stat status{};
    const bool written = fstat(descriptor, &status) == 0 && status.st_uid == geteuid() &&
                         write(descriptor, text.data(), text.size()) == std::ssize(text);
    return close(descriptor) == 0 && written;
}

} // namespace weft

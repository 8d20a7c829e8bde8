#include "support/whole_files.hpp"

#include <array>
#include <cstdio>
#include <memory>
#include <system_error>

namespace weft {
namespace {

using File = std::unique_ptr<std::FILE, int (*)(std::FILE*)>;

File openFile(const std::string& path, const char* mode, std::FILE* standard) {
    return path == "-" ? File(standard, [](std::FILE*) { return 0; }) : File(std::fopen(path.c_str(), mode), fclose);
}

} // namespace

std::string readFile(const std::string& path, std::size_t mostBytes) {
    const File file = openFile(path, "rbe", stdin);
    std::string contents;
    std::array<char, 1 << 16> block{};
    while (file && !std::feof(file.get()) && !std::ferror(file.get()) && contents.size() <= mostBytes)
        contents.append(block.data(), std::fread(block.data(), 1, block.size(), file.get()));
    if (!file || std::ferror(file.get()) || contents.size() > mostBytes)
        throw std::system_error(contents.size() > mostBytes ? EFBIG : errno, std::generic_category(),
                                "cannot read " + path);
    return contents;
}

void writeFile(const std::string& path, std::string_view contents) {
    const File file = openFile(path, "wbe", stdout);
    if (!file || std::fwrite(contents.data(), 1, contents.size(), file.get()) != contents.size() ||
        std::fflush(file.get()) != 0)
        throw std::system_error(errno, std::generic_category(), "cannot write " + path);
}

} // namespace weft

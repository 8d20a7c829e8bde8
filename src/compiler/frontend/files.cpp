#include "compiler/frontend/files.hpp"

#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringSet.h>
#include <llvm/Support/BLAKE3.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Path.h>

#include <algorithm>

namespace weft::compiler {
namespace {

std::string fingerprint(llvm::StringRef path) {
    llvm::sys::fs::file_status status;
    if (llvm::sys::fs::status(path, status))
        return {};
    if (!llvm::sys::fs::is_regular_file(status))
        return llvm::sys::fs::is_directory(status) ? "folder" : "special";
    const auto file = llvm::MemoryBuffer::getFile(path, false, false, /*IsVolatile=*/true);
    return file ? llvm::toHex(llvm::BLAKE3::hash<16>(llvm::arrayRefFromStringRef((*file)->getBuffer()))) : "unreadable";
}

/// Takes each fingerprint before Clang reads the file, so that one that changes meanwhile no longer matches.
class RecordingFileSystem : public llvm::vfs::ProxyFileSystem {
public:
    explicit RecordingFileSystem(std::vector<Dependency>& dependencies)
        : ProxyFileSystem(llvm::vfs::getRealFileSystem()), dependencies_(dependencies) {}

    llvm::ErrorOr<llvm::vfs::Status> status(const llvm::Twine& path) override {
        record(path.str());
        return ProxyFileSystem::status(path);
    }

    bool exists(const llvm::Twine& path) override { return static_cast<bool>(status(path)); }

    llvm::ErrorOr<std::unique_ptr<llvm::vfs::File>> openFileForRead(const llvm::Twine& path) override {
        record(path.str());
        // A device or a pipe may never end.
        if (llvm::sys::fs::file_status found; !llvm::sys::fs::status(path, found) && llvm::sys::fs::is_other(found))
            return std::make_error_code(std::errc::invalid_argument);
        return ProxyFileSystem::openFileForRead(path);
    }

private:
    void record(const std::string& path) {
        if (!path.starts_with("/<") && seen_.insert(path).second)
            dependencies_.push_back({path, fingerprint(path)});
    }

    std::vector<Dependency>& dependencies_;
    llvm::StringSet<> seen_;
};

} // namespace

bool unchanged(std::span<const Dependency> dependencies) {
    return std::ranges::all_of(dependencies,
                               [](const Dependency& entry) { return fingerprint(entry.path) == entry.fingerprint; });
}

std::unique_ptr<llvm::MemoryBuffer> sourceBuffer(std::string_view text, llvm::StringRef name) {
    constexpr llvm::StringRef byteOrderMark = "\xEF\xBB\xBF";
    llvm::StringRef rest = llvm::StringRef(text).rtrim(llvm::StringRef("\0\x1A", 2));
    std::string clean;
    for (std::size_t at = 0; (at = rest.find(byteOrderMark)) != llvm::StringRef::npos;) {
        clean += rest.take_front(at);
        if (!clean.empty() && !llvm::StringRef("\r\n;}").contains(clean.back()))
            clean += byteOrderMark;
        rest = rest.drop_front(at + byteOrderMark.size());
    }
    clean += rest;
    return llvm::MemoryBuffer::getMemBufferCopy(clean, name);
}

llvm::IntrusiveRefCntPtr<llvm::vfs::FileSystem>
makeFileSystem(std::string_view baseHeader, std::span<const Header> headers, std::vector<Dependency>& dependencies) {
    auto memory = llvm::makeIntrusiveRefCnt<llvm::vfs::InMemoryFileSystem>();
    memory->addFile(baseHeaderPath, 0, llvm::MemoryBuffer::getMemBufferCopy(baseHeader));
    // Of two headers with one name the first stays, as the specification asks.
    for (const Header& header : headers) {
        const bool absolute = llvm::sys::path::is_absolute(header.name);
        const std::string path = absolute ? header.name : std::string(headerFolder) + "/" + header.name;
        memory->addFile(path, 0, sourceBuffer(header.text, path));
    }
    auto overlay = llvm::makeIntrusiveRefCnt<llvm::vfs::OverlayFileSystem>(
        llvm::makeIntrusiveRefCnt<RecordingFileSystem>(dependencies));
    overlay->pushOverlay(memory);
    return overlay;
}

} // namespace weft::compiler

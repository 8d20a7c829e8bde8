#include "core/cache.hpp"

#include "support/arithmetic.hpp"
#include "support/digest.hpp"
#include "support/files.hpp"
#include "support/log.hpp"
#include "support/settings.hpp"

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <fcntl.h>
#include <filesystem>
#include <functional>
#include <link.h>
#include <memory>
#include <numeric>
#include <span>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>
#include <utility>
#include <vector>

// The linker places this at the ELF header of the library that holds this code.
extern "C" [[gnu::visibility("hidden")]] const ElfW(Ehdr) __ehdr_start; // NOLINT(readability-identifier-naming)

namespace weft::core::cache {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t nameLength = 32;
constexpr std::string_view suffix = ".weft";
constexpr std::size_t diskBlock = 4096;
/// How stale an entry's time of last use may get before a hit renews it.
constexpr std::chrono::seconds renewAfter(600);

/// The library's ELF notes. They hold the build id, which is a hash of all of its code and data.
std::string buildIdentity() {
    const char* base = reinterpret_cast<const char*>(&__ehdr_start);
    std::string notes;
    for (const auto& segment :
         std::span(reinterpret_cast<const ElfW(Phdr)*>(base + __ehdr_start.e_phoff), __ehdr_start.e_phnum))
        if (segment.p_type == PT_NOTE)
            notes.append(base + segment.p_offset, segment.p_filesz);
    return notes;
}

fs::path findFolder() {
    const std::string& chosen = settings().cache;
    if (chosen == "off")
        return {};
    std::error_code ignored;
    if (!chosen.empty())
        return fs::absolute(chosen, ignored);
    if (const char* base = secure_getenv("XDG_CACHE_HOME"); base && base[0] == '/')
        return fs::path(base) / "weft";
    if (const char* home = secure_getenv("HOME"); home && home[0] == '/')
        return fs::path(home) / ".cache" / "weft";
    return {};
}

struct Configuration {
    fs::path folder = findFolder();
    std::string identity = buildIdentity();
    std::uint64_t limit = numberSetting(&Settings::cacheMegabytes, 1, 1U << 30).value_or(1024) << 20;
};

const Configuration& configuration() {
    static const auto* const instance = new Configuration;
    return *instance;
}

/// Entries are machine code, so nobody else may be able to write them.
bool folderIsPrivate() {
    return isPrivate(configuration().folder);
}

std::string nameOf(std::string_view key) {
    return hexDigest(configuration().identity + hexDigest(key));
}

fs::path pathOf(const std::string& name) {
    return configuration().folder / (name + std::string(suffix));
}

struct Close {
    void operator()(std::FILE* file) const { static_cast<void>(std::fclose(file)); }
};
using File = std::unique_ptr<std::FILE, Close>;

struct Entry {
    std::pair<std::time_t, long> used;
    std::uint64_t bytes;
    fs::path path;
};

/// Of any build of Weft, with what killed writers left. Other files in the folder are not the cache's.
std::vector<Entry> listEntries() {
    std::vector<Entry> entries;
    std::error_code error;
    for (fs::directory_iterator file(configuration().folder, error); !error && file != fs::end(file);
         file.increment(error)) {
        struct stat status{};
        if (file->path().filename().native().find(suffix) != nameLength || stat(file->path().c_str(), &status) != 0)
            continue;
        entries.push_back(
            {{status.st_mtim.tv_sec, status.st_mtim.tv_nsec}, roundUp(status.st_size, diskBlock), file->path()});
    }
    return entries;
}

std::uint64_t bytesOf(std::span<const Entry> entries) {
    return std::transform_reduce(entries.begin(), entries.end(), std::uint64_t{0}, std::plus(),
                                 std::mem_fn(&Entry::bytes));
}

/// Removes the entries that were used longest ago, until there is room to spare.
void evict() {
    std::vector<Entry> entries = listEntries();
    std::uint64_t total = bytesOf(entries);
    std::error_code error;
    std::ranges::sort(entries, {}, &Entry::used);
    for (auto entry = entries.begin(); total > configuration().limit / 4 * 3; ++entry) {
        fs::remove(entry->path, error);
        total -= entry->bytes;
    }
}

/// Listing the folder is slow, so that is done by lot: on average once for each 32nd of the limit that is written.
bool evictionIsDue(const std::string& name, std::size_t bytes) {
    const std::uint64_t lot = std::stoull(name.substr(0, 15), nullptr, 16);
    return lot % (configuration().limit / 32) < roundUp(bytes, diskBlock);
}

/// A write past RLIMIT_FSIZE would kill the host with a signal.
bool mayWrite(std::size_t bytes) {
    rlimit limit{};
    return bytes <= configuration().limit / 2 && getrlimit(RLIMIT_FSIZE, &limit) == 0 && bytes <= limit.rlim_cur;
}

} // namespace

std::optional<std::string> load(std::string_view key) {
    if (configuration().folder.empty() || !folderIsPrivate())
        return std::nullopt;
    const std::string name = nameOf(key);
    const File file(std::fopen(pathOf(name).c_str(), "rbe"));
    struct stat status{};
    if (!file || fstat(fileno(file.get()), &status) != 0 || !isPrivate(status) ||
        std::cmp_greater(status.st_size, configuration().limit))
        return std::nullopt;
    std::string contents(status.st_size, '\0');
    contents.resize(std::fread(contents.data(), 1, contents.size(), file.get()));
    const auto entry = unseal(contents);
    if (!entry || !entry->ends_with(name))
        return std::nullopt;
    if (std::time(nullptr) - status.st_mtime > renewAfter.count())
        futimens(fileno(file.get()), nullptr);
    contents.resize(entry->size() - name.size());
    return contents;
}

void store(std::string_view key, std::string_view bytes) {
    const fs::path& folder = configuration().folder;
    if (folder.empty())
        return;
    if (!folderIsPrivate()) {
        std::error_code ignored;
        fs::create_directories((folder / "").parent_path().parent_path(), ignored);
        if (!makePrivateFolder(folder))
            return log("builds", "not caching: {} is not a folder that only this user can write", folder.native());
    }
    const std::string name = nameOf(key);
    const std::string contents = seal(std::string(bytes) + name);
    if (!mayWrite(contents.size()))
        return;
    if (!writeThenRename(pathOf(name), contents))
        log("builds", "cannot write to the cache in {}", folder.native());
    if (evictionIsDue(name, contents.size()))
        evict();
}

Usage usage() {
    const std::vector<Entry> entries = listEntries();
    std::error_code ignored;
    return {.folder = configuration().folder,
            .trusted = !fs::exists(configuration().folder, ignored) || folderIsPrivate(),
            .entries = entries.size(),
            .bytes = bytesOf(entries),
            .limit = configuration().limit};
}

void clear() {
    for (const Entry& entry : listEntries())
        fs::remove(entry.path);
}

} // namespace weft::core::cache

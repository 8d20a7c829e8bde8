#include "api/platform.hpp"
#include "core/cache.hpp"
#include "inspect/tasks.hpp"
#include "support/log.hpp"

#include <fmt/format.h>

namespace weft::inspect {
namespace {

double mebibytes(std::uint64_t bytes) {
    return static_cast<double>(bytes) / (1 << 20);
}

void showCache() {
    const core::cache::Usage usage = core::cache::usage();
    if (usage.folder.empty())
        return fmt::print("The cache is off. WEFT_CACHE names its folder.\n");
    fmt::print("Folder   {}\nEntries  {}\nSize     {:.1f} MiB of {:.0f} MiB\n", usage.folder, usage.entries,
               mebibytes(usage.bytes), mebibytes(usage.limit));
    if (!usage.trusted)
        fmt::print("It is not in use: it must be a folder that you own and that nobody else may write.\n");
}

void clearCache() {
    const core::cache::Usage before = core::cache::usage();
    core::cache::clear();
    fmt::print("Removed {} entries, {:.1f} MiB.\n", before.entries, mebibytes(before.bytes));
}

template <auto task, typename... Args>
bool attempt(Args... arguments) {
    try {
        // Objects can be made only once the platform has been.
        api::platform();
        task(arguments...);
        return true;
    } catch (const std::exception& error) {
        warn("{}", error.what());
        return false;
    }
}

} // namespace

extern "C" const Inspector* weftInspector() {
    static constexpr Inspector inspector = {.version = WEFT_VERSION,
                                            .listDevices = attempt<listDevices>,
                                            .compile = attempt<compile, const CompileRequest&>,
                                            .showCache = attempt<showCache>,
                                            .clearCache = attempt<clearCache>};
    return &inspector;
}

} // namespace weft::inspect

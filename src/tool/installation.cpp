#include "tool/installation.hpp"

#include <CL/cl.h>
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <dlfcn.h>
#include <link.h>

namespace weft::tool {
namespace {

namespace fs = std::filesystem;

constexpr const char* loaderName = "libOpenCL.so.1";

/// The command's RPATH leads to it. It is not linked, so that its symbols cannot stand in for another driver's.
void* library() {
    void* handle = dlopen("libweft.so", RTLD_LAZY | RTLD_LOCAL);
    if (!handle)
        throw std::runtime_error(fmt::format("cannot load the driver: {}", dlerror()));
    return handle;
}

template <typename Function>
Function* find(void* handle, const char* name) {
    auto* function = reinterpret_cast<Function*>(dlsym(handle, name));
    if (!function)
        throw std::runtime_error(dlerror());
    return function;
}

std::string quoteForShell(std::string_view text) {
    std::string word = "'";
    for (const char c : text)
        word += c == '\'' ? R"('\'')" : std::string{c};
    return word + "'";
}

std::vector<cl_platform_id> platformsOf(void* handle, const char* function) {
    std::vector<cl_platform_id> platforms(64);
    cl_uint count = 0;
    find<decltype(clGetPlatformIDs)>(handle, function)(platforms.size(), platforms.data(), &count);
    platforms.resize(std::min<std::size_t>(count, platforms.size()));
    return platforms;
}

} // namespace

fs::path libraryPath() {
    const link_map* map = nullptr;
    dlinfo(library(), RTLD_DI_LINKMAP, static_cast<void*>(&map));
    return fs::canonical(map->l_name);
}

const inspect::Inspector& inspector() {
    const inspect::Inspector& found = *find<decltype(weftInspector)>(library(), "weftInspector")();
    if (std::string_view(found.version) != WEFT_VERSION)
        throw std::runtime_error(fmt::format("this command is version " WEFT_VERSION ", and {} is {}",
                                             libraryPath().native(), found.version));
    return found;
}

fs::path spareLoaderFolder() {
    const fs::path folder = libraryPath().parent_path() / "weft";
    return fs::exists(folder / loaderName) && !dlopen(loaderName, RTLD_LAZY | RTLD_LOCAL) ? folder : fs::path();
}

std::string describeRegistration() {
    void* loader = dlopen(loaderName, RTLD_LAZY | RTLD_LOCAL);
    if (!loader)
        return fmt::format("none: {} is not installed. Debian's package is ocl-icd-libopencl1.{}", loaderName,
                           spareLoaderFolder().empty() ? "" : " `weft run -- PROGRAM` works without it.");

    cl_platform_id own = platformsOf(library(), "clIcdGetPlatformIDsKHR").at(0);
    const std::vector<cl_platform_id> platforms = platformsOf(loader, "clGetPlatformIDs");
    std::vector<std::string> names;
    for (cl_platform_id platform : platforms) {
        std::array<char, 256> name{};
        find<decltype(clGetPlatformInfo)>(loader, "clGetPlatformInfo")(platform, CL_PLATFORM_NAME, name.size() - 1,
                                                                       name.data(), nullptr);
        names.emplace_back(platform != own && std::string_view(name.data()) == "Weft" ? "another Weft" : name.data());
    }
    const std::string seen = names.empty() ? "no platform" : fmt::format("{}", fmt::join(names, ", then "));
    if (std::ranges::count(platforms, own) > 0)
        return fmt::format("registered: programs see {}.{}", seen,
                           platforms.front() == own ? "" : " `weft run -- PROGRAM` shows them Weft alone.");
    const char* chosen = std::getenv("OCL_ICD_VENDORS");
    if (chosen && *chosen != 0)
        return fmt::format("not registered: programs see {}, since OCL_ICD_VENDORS is {}. Unset it, or use "
                           "`weft run -- PROGRAM`.",
                           seen, chosen);
    return fmt::format("not registered: programs see {}. Use `weft run -- PROGRAM`, or register it:\n"
                       "{:10}sudo mkdir -p /etc/OpenCL/vendors && echo {} | sudo tee /etc/OpenCL/vendors/weft.icd",
                       seen, "", quoteForShell(libraryPath().native()));
}

} // namespace weft::tool

#include "builtins/archive.hpp"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <fstream>
#include <iomanip>
#include <set>

namespace weft::builtins {
namespace {

/// opencl-c.h has these too, but the front end offers C11 atomics only on generic pointers.
bool isAtomicInNamedSpace(const std::string& name) {
    return name.find("U7_Atomic") != std::string::npos && name.find("U3AS4") == std::string::npos;
}

/// opencl-c.h has four writes take a read-only image by mistake, and the front end corrects that.
std::string corrected(std::string name) {
    if (const auto at = name.find("image2d_ro"); at != std::string::npos && name.find("block_write") < at)
        name.replace(at, 10, "image2d_wo");
    return name;
}

TEST(Library, DefinesEveryOverloadThatClangDeclares) {
    std::ifstream file(WEFT_DECLARED_BUILTINS);
    std::set<std::string> missing;
    std::size_t declared = 0;
    for (std::string name; file >> std::quoted(name); ++declared)
        if (!isAtomicInNamedSpace(name) && embeddedLibrary().find(corrected(name)).empty())
            missing.insert(name);
    EXPECT_GT(declared, 20000);
    EXPECT_THAT(missing, testing::IsEmpty());
}

TEST(Library, ArchiveFindsWhatWasWritten) {
    const std::string_view shared = "shared chunk";
    const Definitions definitions = {{"a", shared}, {"ab", "other chunk"}, {"b", shared}};
    const std::string bytes = Archive::write(definitions);
    const Archive archive(bytes);

    EXPECT_EQ(archive.definitions(), definitions);
    EXPECT_EQ(archive.find("ab"), "other chunk");
    EXPECT_EQ(archive.find("a").data(), archive.find("b").data());
    for (const char* absent : {"", "aa", "c"})
        EXPECT_TRUE(archive.find(absent).empty()) << absent;
}

} // namespace
} // namespace weft::builtins

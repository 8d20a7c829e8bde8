#include <gtest/gtest.h>

#include <cstdlib>
#include <filesystem>
#include <unistd.h>

int main(int argc, char** argv) {
    const auto folder = std::filesystem::temp_directory_path() / ("weft-runtime-tests-" + std::to_string(getpid()));
    setenv("WEFT_CACHE", (folder / "the cache").c_str(), 1);
    setenv("WEFT_CACHE_MB", "1", 1);
    // More than the machine may have, so that shares are contended.
    setenv("WEFT_THREADS", "7", 1);
    testing::InitGoogleTest(&argc, argv);
    const int status = RUN_ALL_TESTS();
    std::filesystem::remove_all(folder);
    return status;
}

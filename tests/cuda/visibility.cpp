#include "cuda/visibility.hpp"

#include <gtest/gtest.h>

#include <fstream>
#include <unistd.h>

namespace weft::cuda {
namespace {

TEST(Visibility, OnlyNumberedDeviceFilesAreGpus) {
    const auto folder = std::filesystem::path(testing::TempDir()) / ("weft-dev-" + std::to_string(getpid()));
    EXPECT_EQ(countDeviceFiles(folder), 0);
    std::filesystem::create_directory(folder);
    for (const char* name : {"nvidia0", "nvidia12", "nvidiactl", "nvidia-uvm", "nvidia-caps", "nvidia", "null"})
        std::ofstream(folder / name).put(0);
    EXPECT_EQ(countDeviceFiles(folder), 2);
    std::filesystem::remove_all(folder);
}

TEST(Visibility, TheSelectionEndsAtItsFirstInvalidIndex) {
    EXPECT_EQ(countVisibleGpus(4, nullptr), 4);
    EXPECT_EQ(countVisibleGpus(4, ""), 0);
    EXPECT_EQ(countVisibleGpus(4, "-1"), 0);
    EXPECT_EQ(countVisibleGpus(4, "3,1"), 2);
    EXPECT_EQ(countVisibleGpus(4, "0,2,-1,1"), 2);
    EXPECT_EQ(countVisibleGpus(4, "0,4,1"), 1);
}

TEST(Visibility, DoubtfulCasesAreLeftToCuda) {
    EXPECT_FALSE(countVisibleGpus(0, nullptr));
    EXPECT_FALSE(countVisibleGpus(2, "GPU-8932f937"));
    EXPECT_FALSE(countVisibleGpus(2, "0,0"));
}

} // namespace
} // namespace weft::cuda

#include "support/control_group.hpp"

#include "support/settings.hpp"

#include <gtest/gtest.h>

#include <fstream>

namespace weft {
namespace {

namespace fs = std::filesystem;

class ControlGroup : public testing::Test {
protected:
    ControlGroup() { fs::remove_all(root); }

    void put(const fs::path& file, const char* text) const {
        fs::create_directories((root / file).parent_path());
        std::ofstream(root / file) << text;
    }

    const fs::path root = fs::path(settings().cache).parent_path() / "root";
};

TEST_F(ControlGroup, TheTightestAncestorCounts) {
    EXPECT_EQ(control_group::cores(root), control_group::unlimited);
    put("proc/self/cgroup", "0::/outer/inner\n");
    put("sys/fs/cgroup/outer/inner/cpu.max", "max 100000\n");
    put("sys/fs/cgroup/outer/inner/memory.max", "max\n");
    EXPECT_EQ(control_group::cores(root), control_group::unlimited);
    EXPECT_EQ(control_group::memoryBytes(root), control_group::unlimited);
    put("sys/fs/cgroup/cpu.max", "800000 100000\n");
    put("sys/fs/cgroup/outer/cpu.max", "250000 100000\n");
    put("sys/fs/cgroup/outer/memory.max", "1073741824\n");
    put("sys/fs/cgroup/other/memory.max", "4096\n");
    EXPECT_EQ(control_group::cores(root), 3);
    EXPECT_EQ(control_group::memoryBytes(root), 1 << 30);
}

TEST_F(ControlGroup, TheOlderHierarchyHasAFolderForEachController) {
    put("proc/self/cgroup", "4:memory:/job\n3:cpuset:/job\n2:cpu,cpuacct:/job\n");
    put("sys/fs/cgroup/cpu,cpuacct/cpu.cfs_quota_us", "-1\n");
    put("sys/fs/cgroup/cpu,cpuacct/job/cpu.cfs_quota_us", "50000\n");
    put("sys/fs/cgroup/cpu,cpuacct/job/cpu.cfs_period_us", "100000\n");
    put("sys/fs/cgroup/memory/memory.limit_in_bytes", "9223372036854771712\n");
    put("sys/fs/cgroup/memory/job/memory.limit_in_bytes", "1048576\n");
    EXPECT_EQ(control_group::cores(root), 1);
    EXPECT_EQ(control_group::memoryBytes(root), 1 << 20);
}

} // namespace
} // namespace weft

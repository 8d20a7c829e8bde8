#pragma once

#include <cstdlib>
#include <filesystem>
#include <system_error>

namespace weft {

/// A private folder that is removed with all it holds. It is for the weft command: the driver needs none.
class TemporaryFolder {
public:
    TemporaryFolder() {
        std::string name = std::filesystem::absolute(std::filesystem::temp_directory_path() / "weft-XXXXXX");
        if (!mkdtemp(name.data()))
            throw std::system_error(errno, std::generic_category(), "cannot make " + name + "; set TMPDIR");
        path_ = name;
    }
    TemporaryFolder(const TemporaryFolder&) = delete;
    TemporaryFolder& operator=(const TemporaryFolder&) = delete;
    ~TemporaryFolder() {
        std::error_code ignored;
        std::filesystem::remove_all(path_, ignored);
    }

    [[nodiscard]] const std::filesystem::path& path() const { return path_; }

private:
    std::filesystem::path path_;
};

} // namespace weft

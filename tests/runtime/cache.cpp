#include "core/cache.hpp"

#include "support/settings.hpp"

#include <gtest/gtest.h>

#include <csignal>
#include <filesystem>
#include <fstream>
#include <sys/wait.h>
#include <unistd.h>
#include <vector>

namespace weft::core {
namespace {

namespace fs = std::filesystem;

class Cache : public testing::Test {
protected:
    Cache() { fs::remove_all(folder); }

    [[nodiscard]] std::vector<fs::path> files() const {
        return {fs::directory_iterator(folder), fs::directory_iterator()};
    }

    const fs::path folder = settings().cache;
};

TEST_F(Cache, ReturnsWhatWasLastStoredUnderTheKey) {
    EXPECT_EQ(cache::load("key"), std::nullopt);
    cache::store("key", "old");
    cache::store("key", std::string("n\0w", 3));
    cache::store("empty", "");
    EXPECT_EQ(cache::load("key"), std::string("n\0w", 3));
    EXPECT_EQ(cache::load("empty"), "");
    EXPECT_EQ(cache::load("key "), std::nullopt);
    EXPECT_EQ(files().size(), 2U);
    EXPECT_EQ(fs::status(folder).permissions(), fs::perms::owner_all);
}

TEST_F(Cache, DamagedEntryIsAMissUntilItIsStoredAgain) {
    cache::store("key", std::string(100, 'x'));
    const fs::path file = files().front();
    std::fstream(file).seekp(50).put('y');
    EXPECT_EQ(cache::load("key"), std::nullopt);
    for (const std::uintmax_t bytes : {100, 5, 0}) {
        cache::store("key", std::string(100, 'x'));
        EXPECT_TRUE(cache::load("key"));
        fs::resize_file(file, bytes);
        EXPECT_EQ(cache::load("key"), std::nullopt);
    }
}

TEST_F(Cache, EntryUnderAnotherKeysNameIsAMiss) {
    cache::store("a", "1");
    cache::store("b", "2");
    const auto both = files();
    fs::copy_file(both[0], both[1], fs::copy_options::overwrite_existing);
    EXPECT_NE(cache::load("a").has_value(), cache::load("b").has_value());
}

TEST_F(Cache, FolderThatOthersCanWriteIsNotUsed) {
    cache::store("key", "value");
    fs::permissions(folder, fs::perms::others_write, fs::perm_options::add);
    EXPECT_EQ(cache::load("key"), std::nullopt);
    cache::store("other", "value");
    EXPECT_EQ(files().size(), 1U);
}

TEST_F(Cache, FileInPlaceOfTheFolderIsNoError) {
    fs::create_directories(folder.parent_path());
    std::ofstream(folder) << "something else";
    cache::store("key", "value");
    EXPECT_EQ(cache::load("key"), std::nullopt);
}

TEST_F(Cache, EvictsOnlyItsOwnOldestFiles) {
    cache::store("first", "value");
    fs::last_write_time(files().front(), fs::file_time_type::clock::now() - std::chrono::hours(1));
    std::ofstream(folder / "notes.txt") << "not an entry";
    for (int entry = 0; entry < 100; ++entry) {
        cache::store(std::to_string(entry), std::string(50'000, 'x'));
        std::uintmax_t total = 0;
        for (const fs::path& file : files())
            total += fs::file_size(file);
        ASSERT_LE(total, 1U << 20);
    }
    EXPECT_EQ(cache::load("first"), std::nullopt);
    EXPECT_TRUE(cache::load("99"));
    EXPECT_TRUE(fs::exists(folder / "notes.txt"));
}

TEST_F(Cache, WritersThatRaceAndAreKilledNeverLeaveAMixture) {
    std::vector<pid_t> writers;
    for (char letter = 'a'; letter < 'e'; ++letter) {
        writers.push_back(fork());
        ASSERT_GE(writers.back(), 0);
        if (writers.back() != 0)
            continue;
        for (int round = 0; round < 10'000; ++round)
            cache::store("key", std::string(20'000, letter));
        _exit(0);
    }
    const auto checkEntry = [] {
        const auto entry = cache::load("key");
        EXPECT_TRUE(!entry || *entry == std::string(20'000, entry->front()));
        return entry.has_value();
    };
    for (int hits = 0, tries = 0; hits < 200 && tries < 10'000'000; ++tries)
        hits += checkEntry() ? 1 : 0;
    for (const pid_t writer : writers) {
        kill(writer, SIGKILL);
        waitpid(writer, nullptr, 0);
    }
    EXPECT_TRUE(checkEntry());
}

} // namespace
} // namespace weft::core

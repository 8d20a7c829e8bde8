#include "harness/test.hpp"
#include "host/device_options.hpp"

#include <csignal>
#include <iostream>
#include <mutex>
#include <span>
#include <unistd.h>

namespace conformance {
namespace {

struct Options {
    DeviceChoice choice;
    uint64_t seed = 1;
    unsigned timeout = 120;
    bool skipIfAbsent = false;
    bool listDevices = false;
};

/// Gives each test its device, its random values and its time limit.
class Session : public testing::EmptyTestEventListener {
public:
    Session(const Options& options, std::optional<cl_device_id> id)
        : seed_(options.seed), timeout_(options.timeout), id_(id) {}

    void OnTestStart(const testing::TestInfo& test) override {
        if (!id_)
            GTEST_SKIP() << "no such device";
        alarm(timeout_);
        random_ = Random(seed_ ^ std::hash<std::string>()(std::string(test.test_suite_name()) + test.name()));
    }

    void OnTestEnd(const testing::TestInfo& /*test*/) override {
        device_.reset();
        alarm(0);
    }

    const Device& device() {
        const std::scoped_lock lock(mutex_);
        if (!id_)
            throw Error(CL_DEVICE_NOT_FOUND, "only a running test has a device");
        return device_ ? *device_ : device_.emplace(*id_);
    }

    Random& random() { return random_; }

private:
    uint64_t seed_;
    unsigned timeout_;
    std::optional<cl_device_id> id_;
    std::mutex mutex_;
    std::optional<Device> device_;
    Random random_{0};
};

Session* session = nullptr; // Owned by GoogleTest.

/// Nothing can stop a kernel that hangs, so the run ends here.
void onTimeout(int /*signal*/) {
    constexpr std::string_view message = "[  FAILED  ] The test ran past --timeout.\n";
    std::ignore = write(STDOUT_FILENO, message.data(), message.size());
    _exit(EXIT_FAILURE);
}

void addOptions(CLI::App& app, Options& options) {
    addDeviceOptions(app, options.choice);
    app.add_flag("--list-devices", options.listDevices, "List the matching devices");
    app.add_flag_callback("--list", [] { GTEST_FLAG_SET(list_tests, true); }, "List the tests");
    app.add_option_function<std::string>(
        "--filter", [](const std::string& filter) { GTEST_FLAG_SET(filter, filter); },
        "The tests to run, such as 'Barriers.*:Basic.*-*Image*'");
    app.add_option("--seed", options.seed, "The seed of all random values")->capture_default_str();
    app.add_option("--timeout", options.timeout, "Seconds that one test may take")->capture_default_str();
    app.add_option_function<std::string>(
        "--report",
        [](const std::string& file) { GTEST_FLAG_SET(output, (file.ends_with(".xml") ? "xml:" : "json:") + file); },
        "Write the results to a file: JUnit if its name ends in .xml, otherwise JSON");
    app.add_flag("--skip-if-absent", options.skipIfAbsent, "With no such device, skip every test and exit with 77");
    app.footer("GoogleTest's own --gtest_* options work too.");
}

int run(int argc, char** argv) {
    const std::span arguments(argv + 1, argv + argc);
    std::vector<char*> ours{argv[0]};
    std::vector<char*> theirs{argv[0]};
    for (char* argument : arguments)
        (std::string_view(argument).starts_with("--gtest_") ? theirs : ours).push_back(argument);

    Options options;
    CLI::App app("Tests an OpenCL driver through the ICD loader.");
    addOptions(app, options);
    CLI11_PARSE(app, static_cast<int>(ours.size()), ours.data());
    int count = static_cast<int>(theirs.size());
    theirs.push_back(nullptr);
    testing::InitGoogleMock(&count, theirs.data());

    if (GTEST_FLAG_GET(list_tests))
        return RUN_ALL_TESTS();
    if (options.listDevices) {
        for (cl_device_id id : matchingDevices(options.choice))
            std::cout << describe(id) << '\n';
        return EXIT_SUCCESS;
    }

    const std::optional<cl_device_id> id = findDevice(options.choice);
    if (!id && !options.skipIfAbsent)
        throw Error(CL_DEVICE_NOT_FOUND, "no device matches; see --list-devices");
    const std::string name = id ? describe(*id) : "no such device";
    std::cout << name << ", seed " << options.seed << '\n';
    testing::Test::RecordProperty("device", name);
    testing::Test::RecordProperty("seed", std::to_string(options.seed));

    std::signal(SIGALRM, onTimeout);
    session = new Session(options, id);
    testing::UnitTest::GetInstance()->listeners().Append(session);
    const int status = RUN_ALL_TESTS();
    return id ? status : skippedStatus;
}

} // namespace

const Device& device() {
    return session->device();
}

Random& rng() {
    return session->random();
}

bool onWeft() {
    return info<std::string>(clGetPlatformInfo, device().platform(), CL_PLATFORM_NAME) == "Weft";
}

} // namespace conformance

int main(int argc, char** argv) try { return conformance::run(argc, argv); } catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return EXIT_FAILURE;
}

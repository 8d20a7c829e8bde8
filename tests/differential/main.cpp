#include "execute.hpp"
#include "generate.hpp"
#include "host/child_process.hpp"
#include "host/device_options.hpp"
#include "shrink.hpp"

#include <filesystem>
#include <fstream>

namespace differential {
namespace {

/// The values of WEFT_TILE, WEFT_CPU and WEFT_TUNING for one run.
struct Setting {
    std::string tile;
    std::string cpu;
    std::string tuning;

    std::string options() const { return fmt::format("--tile {} --cpu {} --tuning {}", tile, cpu, tuning); }

    void apply() const {
        setenv("WEFT_TILE", tile == "auto" ? "" : tile.c_str(), 1);
        setenv("WEFT_CPU", cpu == "native" ? "" : cpu.c_str(), 1);
        setenv("WEFT_TUNING", tuning.c_str(), 1);
    }
};

std::vector<std::string> everyTile() {
    std::vector<std::string> tiles;
    for (const int lanes : {1, 4, 8, 16})
        for (const int x : {1, 2, 4})
            for (const int y : {1, 2, 4})
                tiles.push_back(fmt::format("{}x{}x{}", lanes, x, y));
    tiles.front() = "auto"; // The reference runs in any case.
    return tiles;
}

struct Options {
    host::DeviceChoice choice;
    std::vector<uint64_t> seeds = {1, 100};
    int size = 24;
    std::set<std::string> without;
    std::vector<std::string> tiles = everyTile();
    std::vector<std::string> cpus = {"native"};
    std::vector<std::string> tunings = {"always", "never"};
    size_t sample = 3;
    std::vector<size_t> edits;
    std::string failures = "differential-failures";
    unsigned shrinkSeconds = 30;
    unsigned timeout = 60;
    size_t maxFailures = 3;
    bool print = false;
    bool inProcess = false;
    bool skipIfAbsent = false;
};

void addOptions(CLI::App& app, Options& o) {
    host::addDeviceOptions(app, o.choice);
    app.option_defaults()->delimiter(',');
    app.add_option("--seeds", o.seeds, "One seed, or FIRST-LAST (default 1-100)")->delimiter('-')->expected(1, 2);
    app.add_option("--size", o.size, "The most statements in a kernel, roughly")
        ->check(CLI::Range(1, 10000))
        ->capture_default_str();
    app.add_option("--without", o.without, "Features to leave out")->check(CLI::IsMember(allFeatures));
    app.add_option("--tile", o.tiles, "Tiles such as 8x2x1, or auto for the driver's choice (default: all)");
    app.add_option("--cpu", o.cpus, "Instruction sets: native, x86-64-v3 and so on")->capture_default_str();
    app.add_option("--tuning", o.tunings, "Values of WEFT_TUNING: always, never or a rival's number")
        ->capture_default_str();
    app.add_option("--sample", o.sample, "How many of those combinations each seed runs; 0 for all")
        ->capture_default_str();
    app.add_option("--failures", o.failures, "The folder that receives failing kernels")->capture_default_str();
    app.add_option("--shrink", o.shrinkSeconds, "Seconds to spend on shrinking each")->capture_default_str();
    app.add_option("--max-failures", o.maxFailures, "Stop after this many")->capture_default_str();
    app.add_option("--timeout", o.timeout, "Seconds that one run may take")->capture_default_str();
    app.add_option("--edits", o.edits, "Repeat the shrinking that a saved kernel records");
    app.add_flag("--print", o.print, "Print the kernels and run nothing");
    app.add_flag("--in-process", o.inProcess,
                 "Run the first combination alone with no child process, for a debugger or for speed on a GPU");
    app.add_flag("--skip-if-absent", o.skipIfAbsent, "With no such device, exit with 77");
}

class Runner {
public:
    explicit Runner(const Options& options) : options_(options) {
        for (const std::string& tile : options.tiles)
            for (const std::string& cpu : options.cpus)
                for (const std::string& tuning : options.tunings)
                    settings_.push_back({tile, cpu, tuning});
    }

    int run() {
        for (uint64_t seed = options_.seeds.front(); seed <= options_.seeds.back() && failed_ < options_.maxFailures;
             ++seed) {
            Program program = generate(seed, options_.size, options_.without);
            for (const size_t edit : options_.edits)
                applyEdit(program, edit);
            if (options_.print)
                fmt::print("{}\n", listing(seed, program));
            else
                test(seed, program);
        }
        if (!options_.print)
            fmt::print("{} runs passed, {} failed, {} skipped\n", passed_, failed_, skipped_);
        return failed_ == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
    }

private:
    /// One work-item at a time comes first: a failure there is not the tiler's.
    std::vector<Setting> settingsFor(uint64_t seed) const {
        if (options_.inProcess)
            return {settings_.front()};
        std::vector<Setting> chosen;
        if (options_.tiles != std::vector<std::string>{"auto"} && options_.edits.empty())
            chosen.push_back({"1x1x1", options_.cpus.front(), options_.tunings.at(seed % options_.tunings.size())});
        std::vector<Setting> rest = settings_;
        host::Random random(seed);
        for (size_t count = 0; !rest.empty() && (options_.sample == 0 || count < options_.sample); ++count) {
            std::swap(rest[random.between<size_t>(0, rest.size() - 1)], rest.back());
            chosen.push_back(rest.back());
            rest.pop_back();
        }
        return chosen;
    }

    Outcome runOnce(const Program& program, const Results& expected, const Setting& setting) const {
        const auto work = [&] {
            setting.apply();
            const Outcome outcome = execute(host::Device(host::findDevice(options_.choice).value()), program, expected);
            return static_cast<char>(outcome.kind) + outcome.detail;
        };
        const auto [end, text] = options_.inProcess ? host::ChildResult{host::ChildResult::Returned, work()}
                                                    : host::inChildProcess(options_.timeout, work);
        switch (end) {
        case host::ChildResult::Returned: return {static_cast<Outcome::Kind>(text.at(0)), text.substr(1)};
        case host::ChildResult::Threw: return {Outcome::Error, text};
        case host::ChildResult::Crashed: return {Outcome::Crashed, text};
        case host::ChildResult::TimedOut: break;
        }
        return {Outcome::TimedOut, text};
    }

    void test(uint64_t seed, const Program& program) {
        const Results expected = interpret(program, usualSubGroupSize);
        for (const Setting& setting : settingsFor(seed)) {
            const Outcome outcome = runOnce(program, expected, setting);
            if (outcome.failed()) {
                ++failed_;
                fmt::print("FAILED --seeds {} {}: {}\n", seed, setting.options(), outcome.detail);
                // After any other failure, this process may be unable to run another kernel.
                if (!options_.inProcess || outcome.kind == Outcome::WrongResult)
                    save(seed, program, setting, outcome);
                return;
            }
            if (outcome.kind == Outcome::Skipped) {
                ++skipped_;
                fmt::print("skipped seed {}: {}\n", seed, outcome.detail);
                return;
            }
            ++passed_;
        }
    }

    void save(uint64_t seed, Program program, const Setting& setting, Outcome outcome) const {
        const auto stillFails = [&](const Program& candidate) {
            try {
                const Outcome next = runOnce(candidate, interpret(candidate, usualSubGroupSize), setting);
                if (next.kind == outcome.kind)
                    outcome = next;
                return next.kind == outcome.kind;
            } catch (const Undefined&) {
                return false;
            }
        };
        std::filesystem::create_directories(options_.failures);
        const auto path = std::filesystem::absolute(options_.failures) / fmt::format("seed-{}.cl", seed);
        std::vector<size_t> edits = options_.edits;
        const auto write = [&] {
            std::string repeat = fmt::format("--seeds {} --size {} {}", seed, options_.size, setting.options());
            if (!options_.without.empty())
                repeat += fmt::format(" --without {}", fmt::join(options_.without, ","));
            if (!edits.empty())
                repeat += fmt::format(" --edits {}", fmt::join(edits, ","));
            std::ofstream(path) << fmt::format("/* {} */\n// To repeat: {}\n{}", outcome.detail, repeat,
                                               listing(seed, program));
        };
        // After every edit, since with --in-process the next may hang.
        const auto applied = [&](size_t edit) {
            edits.push_back(edit);
            write();
        };
        write();
        shrink(program, stillFails, applied, std::chrono::seconds(options_.shrinkSeconds));
        fmt::print("  saved as {}\n", path.string());
    }

    static std::string listing(uint64_t seed, const Program& program) {
        std::string arguments;
        for (const Variable& variable : program.variables)
            if (variable.argument)
                arguments += fmt::format(", {} = {}", variable.name, *variable.argument);
        return fmt::format("// Seed {}: global {}, local {}, offset {}{}\n{}", seed, program.range.global,
                           program.range.local, program.range.offset, arguments, print(program));
    }

    const Options& options_;
    std::vector<Setting> settings_;
    size_t passed_ = 0;
    size_t failed_ = 0;
    size_t skipped_ = 0;
};

int run(int argc, char** argv) {
    Options options;
    CLI::App app("Runs generated kernels in many tile shapes, and checks each result against an interpreter's.");
    addOptions(app, options);
    CLI11_PARSE(app, argc, argv);

    if (!options.print) {
        const host::ChildResult device = host::inChildProcess(options.timeout, [&] {
            const auto id = host::findDevice(options.choice);
            return id ? host::describe(*id) : "";
        });
        fmt::print("{}\n", device.text.empty() ? "No device matches." : device.text);
        if (device.end != host::ChildResult::Returned || device.text.empty())
            return device.text.empty() && options.skipIfAbsent ? host::skippedStatus : EXIT_FAILURE;
    }
    return Runner(options).run();
}

} // namespace
} // namespace differential

int main(int argc, char** argv) try { return differential::run(argc, argv); } catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return EXIT_FAILURE;
}

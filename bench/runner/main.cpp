#include "runner/report.hpp"

#include <CLI/CLI.hpp>

#include <regex>

namespace bench {
namespace {

namespace fs = std::filesystem;

struct Options {
    std::string weft;
    std::vector<std::string> peers;
    std::string device = "cpu";
    std::string filter = "^kernels/";
    std::string report;
    std::string reuse;
    Effort effort;
    unsigned rounds = 1;
    bool alone = false;
    bool quick = false;
    bool list = false;
};

/// Rows that one child process measures together.
struct Task {
    std::vector<std::string> rows;
    std::function<std::vector<Measurement>(const Driver&)> measure;
};

class TemporaryFolder {
public:
    TemporaryFolder() {
        if (!mkdtemp(path_.data()))
            throw std::system_error(errno, std::generic_category(), path_);
    }
    TemporaryFolder(const TemporaryFolder&) = delete;
    TemporaryFolder& operator=(const TemporaryFolder&) = delete;
    ~TemporaryFolder() {
        std::error_code ignored;
        fs::remove_all(path_, ignored);
    }

    fs::path path() const { return path_; }

private:
    std::string path_ = fs::temp_directory_path() / "weft-bench-XXXXXX";
};

fs::path buildFolder() {
    return fs::canonical("/proc/self/exe").parent_path().parent_path();
}

void addOptions(CLI::App& app, Options& o) {
    app.add_option("--weft", o.weft, "Weft's .icd file, its folder, or libweft.so (default: this build's)");
    app.add_option("--peer", o.peers, "NAME=PATH, the path as for --weft (default: the installed drivers)")
        ->check(
            [](const std::string& text) { return text.find('=') == std::string::npos ? "expected NAME=PATH" : ""; });
    app.add_flag("--alone", o.alone, "Run no peer");
    app.add_option("--device", o.device, "The type of device")
        ->check(CLI::IsMember({"cpu", "gpu"}))
        ->capture_default_str();
    app.add_option("--filter", o.filter, "A regular expression that selects rows")->capture_default_str();
    app.add_flag_callback("--all", [&] { o.filter = "^(?!growth)"; }, "Every group of rows but growth, which is slow");
    app.add_flag("--quick", o.quick, "Only the smaller size of each workload");
    app.add_flag("--list", o.list, "List the selected rows");
    app.add_option("--warm-up", o.effort.warmUpSeconds, "Seconds of launches before a row is timed")
        ->capture_default_str();
    app.add_option("--time", o.effort.measureSeconds, "Seconds for which a row is timed")->capture_default_str();
    app.add_option("--rounds", o.rounds, "Turns that each driver takes at a workload; its best one counts")
        ->check(CLI::PositiveNumber)
        ->capture_default_str();
    app.add_option("--timeout", o.effort.timeoutSeconds, "Seconds that one workload may take")->capture_default_str();
    app.add_option("--lock", o.effort.lock, "A file by which several runners take turns to launch on one GPU");
    app.add_option("--report", o.report, "Write the results to this file, as JSON");
    app.add_option("--reuse", o.reuse, "For tuning: take the peers' times and outputs from this earlier report")
        ->check(CLI::ExistingFile)
        ->excludes("--peer");
}

std::vector<size_t> sizesFor(const Sizes& sizes, const Options& options) {
    if (sizes.large == 0)
        return {sizes.inCache};
    std::vector<size_t> both =
        options.device == "gpu" ? std::vector{sizes.large, sizes.gpu} : std::vector{sizes.inCache, sizes.large};
    both.resize(options.quick ? 1 : 2);
    return both;
}

void addGrowthTasks(std::vector<Task>& tasks, const Workload& workload, const Effort& effort) {
    for (const bool tuned : {false, true}) {
        if (tuned && !workload.name.starts_with("growth/kernel-"))
            break;
        for (const size_t size : {workload.sizes.inCache, workload.sizes.large}) {
            const std::string name =
                fmt::format("{}{}/{}", workload.name.substr(workload.name.find('/')), tuned ? "-tuned" : "", size);
            tasks.push_back({{"growth" + name, "growth-MiB" + name}, [&, size, tuned](const Driver& driver) {
                                 return measureGrowth(driver, workload, size, tuned, effort);
                             }});
        }
    }
}

std::vector<Task> selectTasks(const Options& options, const std::function<bool(const std::string&)>& selected) {
    std::ranges::sort(Workload::all(), {}, &Workload::name);
    std::vector<Task> tasks;
    for (const Workload& workload : Workload::all()) {
        if (workload.name.starts_with("growth/")) {
            addGrowthTasks(tasks, workload, options.effort);
            continue;
        }
        std::vector<std::string> rows;
        std::vector<size_t> sizes;
        for (const size_t size : sizesFor(workload.sizes, options)) {
            if (const std::string row = fmt::format("{}/{}", workload.name, size); selected(row)) {
                rows.push_back(row);
                sizes.push_back(size);
            }
        }
        tasks.push_back({rows, [&, sizes](const Driver& driver) {
                             return measureSteadyState(driver, workload, sizes, options.effort);
                         }});
    }
    for (const Workload& workload : Workload::all()) {
        const std::string name = workload.name.substr(workload.name.find('/'));
        if (workload.name.starts_with("kernels/"))
            tasks.push_back({{"build-cold" + name, "build-warm" + name}, [&](const Driver& driver) {
                                 return measureFirstResult(driver, workload, options.effort);
                             }});
    }
    tasks.push_back({{"start-up/list-devices", "start-up/resident-MiB"},
                     [&](const Driver& driver) { return measureListing(driver, options.effort); }});
    std::erase_if(tasks, [&](const Task& task) { return std::ranges::none_of(task.rows, selected); });
    return tasks;
}

/// The system's drivers, and those that `./dev bench` fetched.
std::vector<std::string> installedPeers() {
    std::map<std::string, fs::path> found;
    std::error_code absent;
    for (const auto& file : fs::directory_iterator("/etc/OpenCL/vendors", absent))
        if (file.path().extension() == ".icd" && file.path().stem() != "weft")
            found[file.path().stem()] = file.path();
    for (const auto& folder : fs::directory_iterator(buildFolder() / "peers", absent))
        found[folder.path().filename()] = folder.path() / "etc/OpenCL/vendors";
    std::vector<std::string> peers;
    peers.reserve(found.size());
    for (const auto& [name, path] : found)
        peers.push_back(name + "=" + path.string());
    return peers;
}

/// The drivers that have a device of the chosen type, Weft first. Each gets a column.
std::vector<Driver> findDrivers(const Options& options, const fs::path& caches, std::vector<Column>& columns) {
    std::vector<std::string> named{"weft=" + options.weft};
    if (!options.alone && options.reuse.empty())
        std::ranges::copy(options.peers.empty() ? installedPeers() : options.peers, std::back_inserter(named));

    std::vector<Driver> drivers;
    for (const std::string& text : named) {
        const std::string name = text.substr(0, text.find('='));
        const Driver driver{name,
                            {.vendors = text.substr(name.size() + 1), .type = options.device},
                            caches / std::to_string(drivers.size())};
        if (std::ranges::count(drivers, name, &Driver::name) != 0)
            throw std::runtime_error("two drivers are named " + name);
        if (const auto device = identify(driver)) {
            drivers.push_back(driver);
            columns.push_back({name, *device});
        } else if (drivers.empty() || !options.peers.empty()) {
            throw std::runtime_error(fmt::format("{} has no {} device", driver.choice.vendors, options.device));
        }
    }
    return drivers;
}

/// Of two rounds, the one that counts. A better time hides neither a failure nor a wrong output.
Measurement better(const Measurement& earlier, const Measurement& later) {
    if (!earlier.problem.empty())
        return earlier;
    if (!later.problem.empty())
        return later;
    if (!std::ranges::equal(earlier.outputs, later.outputs, &Digest::matches))
        return {.problem = "its outputs differ between rounds"};
    return later.value < earlier.value ? later : earlier;
}

int runTasks(const Options& options, const std::vector<Task>& tasks,
             const std::function<bool(const std::string&)>& selected) {
    const TemporaryFolder caches;
    std::vector<Column> columns;
    const std::vector<Driver> drivers = findDrivers(options, caches.path(), columns);
    const Report earlier = options.reuse.empty() ? Report({}) : Report::load(options.reuse);
    for (const Column& column : earlier.columns())
        if (column.driver != drivers.front().name)
            columns.push_back({column.driver, column.device, true});

    Report report(columns);
    report.printHeading();
    for (const Task& task : tasks) {
        // The drivers take turns task by task, so that a change in the machine's load touches them alike.
        std::vector<Row> rows;
        std::ranges::transform(task.rows, std::back_inserter(rows),
                               [&](const std::string& name) { return earlier.row(name); });
        for (unsigned round = 0; round < options.rounds; ++round)
            for (const Driver& driver : drivers)
                for (size_t i = 0; const Measurement& measurement : task.measure(driver)) {
                    Measurement& kept = rows[i++][driver.name];
                    kept = round == 0 ? measurement : better(kept, measurement);
                }
        for (size_t i = 0; i < rows.size(); ++i)
            if (selected(task.rows[i]))
                report.add(task.rows[i], rows[i]);
    }
    report.printSummary();
    if (!options.report.empty())
        report.save(options.report);
    return report.passed() ? EXIT_SUCCESS : EXIT_FAILURE;
}

int run(int argc, char** argv) {
    Options options;
    options.weft = buildFolder() / "vendors";
    CLI::App app("Times the same workloads on Weft and on other OpenCL drivers, and checks that their outputs agree.");
    addOptions(app, options);
    CLI11_PARSE(app, argc, argv);

    const std::regex filter(options.filter);
    const auto selected = [&](const std::string& row) { return std::regex_search(row, filter); };
    const std::vector<Task> tasks = selectTasks(options, selected);
    if (tasks.empty())
        throw std::runtime_error("no row matches the filter; see --all --list");
    if (!options.list)
        return runTasks(options, tasks, selected);
    for (const Task& task : tasks)
        for (const std::string& row : task.rows)
            if (selected(row))
                fmt::print("{}\n", row);
    return EXIT_SUCCESS;
}

} // namespace
} // namespace bench

int main(int argc, char** argv) try { return bench::run(argc, argv); } catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return EXIT_FAILURE;
}

#include "runner/report.hpp"

#include <fstream>
#include <nlohmann/json.hpp>

namespace bench {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Column, driver, device, reused)

namespace {

constexpr int nameWidth = 44;

std::string groupOf(const std::string& row) {
    return row.substr(0, row.find('/'));
}

std::string label(const Column& column) {
    return column.driver + (column.reused ? "*" : "");
}

} // namespace

Report Report::load(const std::filesystem::path& file) {
    const auto json = nlohmann::json::parse(std::ifstream(file));
    Report report(json.at("drivers").get<std::vector<Column>>());
    for (const auto& row : json.at("rows"))
        report.rows_[row.at("name")] = row.at("results").get<Row>();
    return report;
}

void Report::save(const std::filesystem::path& file) const {
    nlohmann::json rows = nlohmann::json::array();
    for (const auto& [name, row] : rows_) {
        const Verdict verdict = judge(row);
        rows.push_back({{"name", name},
                        {"ratio", verdict.ratio ? nlohmann::json(*verdict.ratio) : nullptr},
                        {"failed", verdict.failed},
                        {"results", row}});
    }
    const nlohmann::json json = {{"drivers", columns_}, {"means", means()}, {"rows", rows}};
    if (!(std::ofstream(file) << json.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace)
                              << std::endl)) // NOLINT(performance-avoid-endl): the flush finds a full disk.
        throw std::runtime_error("cannot write " + file.string());
}

Row Report::row(const std::string& name) const {
    return rows_.contains(name) ? rows_.at(name) : Row();
}

Report::Verdict Report::judge(const Row& row) const {
    const Measurement& weft = row.at(columns_.front().driver);
    Verdict verdict;
    bool peerRan = false;
    for (const auto& [driver, result] : row) {
        if (!result.problem.empty()) {
            const bool brief = &result != &weft;
            verdict.notes += fmt::format(
                "  {}: {}", driver,
                result.problem.substr(0, brief ? std::min<size_t>(result.problem.find('\n'), 60) : std::string::npos));
        } else if (&result != &weft && weft.problem.empty()) {
            peerRan = true;
            if (std::ranges::equal(result.outputs, weft.outputs, &Digest::matches))
                verdict.ratio = std::min(verdict.ratio.value_or(INFINITY), result.value / weft.value);
            else
                verdict.notes += fmt::format("  {}: other outputs", driver);
        }
    }
    verdict.failed = weft.problem.empty() ? peerRan && !verdict.ratio : !weft.unsupported;
    return verdict;
}

void Report::printHeading() const {
    std::string heading = fmt::format("{:{}}", "median, ms", nameWidth);
    for (const Column& column : columns_) {
        fmt::print("{:10} {}{}\n", label(column), column.device, column.reused ? ", FROM AN EARLIER RUN" : "");
        heading += fmt::format(" {:>10}", label(column));
    }
    fmt::print("\n{} {:>7}\n", heading, "ratio");
}

void Report::add(const std::string& name, const Row& row) {
    rows_[name] = row;
    fmt::print("{:{}}", name, nameWidth);
    for (const Column& column : columns_) {
        const auto found = row.find(column.driver);
        const bool measured = found != row.end() && found->second.problem.empty();
        fmt::print(" {:>10}", measured ? fmt::format("{:.4g}", found->second.value) : "-");
    }
    const Verdict verdict = judge(row);
    fmt::print(" {:>7}{}\n",
               verdict.failed  ? "FAILED"
               : verdict.ratio ? fmt::format("{:.2f}", *verdict.ratio)
                               : "-",
               verdict.notes);
    std::fflush(stdout);
}

std::map<std::string, double> Report::means() const {
    std::map<std::string, std::vector<double>> logarithms;
    for (const auto& [name, row] : rows_)
        if (const auto ratio = judge(row).ratio)
            logarithms[groupOf(name)].push_back(std::log(*ratio));
    std::map<std::string, double> result;
    for (const auto& [group, values] : logarithms)
        result[group] = std::exp(std::reduce(values.begin(), values.end()) / static_cast<double>(values.size()));
    return result;
}

void Report::printSummary() const {
    const auto byGroup = means();
    fmt::print("{}", byGroup.empty() ? "\nNo peer confirmed an output.\n"
                                     : "\nA ratio is the better peer's figure over Weft's; above 1, Weft leads.\n");
    for (const auto& [group, mean] : byGroup) {
        std::multimap<double, std::string> ratios;
        for (const auto& [name, row] : rows_)
            if (const auto ratio = judge(row).ratio; ratio && groupOf(name) == group)
                ratios.emplace(*ratio, name);
        fmt::print("{:12} geometric mean {:.2f} over {} rows; lowest {:.2f}, {}\n", group, mean, ratios.size(),
                   ratios.begin()->first, ratios.begin()->second);
    }
    if (std::ranges::any_of(columns_, &Column::reused))
        fmt::print("* From an earlier run: these ratios guide tuning, and are not results to quote.\n");
    for (const auto& [name, row] : rows_)
        if (judge(row).failed)
            fmt::print("FAILED, and left out of the mean: {}\n", name);
}

bool Report::passed() const {
    return std::ranges::none_of(rows_, [&](const auto& entry) { return judge(entry.second).failed; });
}

} // namespace bench

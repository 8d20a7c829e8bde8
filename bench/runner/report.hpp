// Compares the drivers' measurements, prints the table as it grows, and saves it.
#pragma once

#include "runner/measure.hpp"

#include <map>

namespace bench {

struct Column {
    std::string driver;
    std::string device;
    /// Its figures come from an earlier run's report, so were not taken side by side with Weft's.
    bool reused = false;
};

/// The measurements of one row, by driver.
using Row = std::map<std::string, Measurement>;

class Report {
public:
    /// The first column is Weft's.
    explicit Report(std::vector<Column> columns) : columns_(std::move(columns)) {}
    static Report load(const std::filesystem::path& file);

    const std::vector<Column>& columns() const { return columns_; }
    /// Empty if there is no such row.
    Row row(const std::string& name) const;

    void printHeading() const;
    void add(const std::string& name, const Row& row);
    void printSummary() const;
    void save(const std::filesystem::path& file) const;

    /// Whether Weft ran every row that it supports, with outputs that a peer confirms where one ran.
    bool passed() const;

private:
    struct Verdict {
        /// The better agreeing peer's value over Weft's.
        std::optional<double> ratio = {};
        bool failed = false;
        std::string notes = {};
    };

    Verdict judge(const Row& row) const;
    /// The geometric mean of each group's ratios.
    std::map<std::string, double> means() const;

    std::vector<Column> columns_;
    std::map<std::string, Row> rows_;
};

} // namespace bench

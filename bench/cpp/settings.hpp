// The command line of covey-bench, and the rows that it names.
#pragma once

#include <algorithm>
#include <charconv>
#include <fstream>
#include <span>
#include <sstream>
#include <string>
#include <vector>

#include <covey/support/random.hpp>

namespace covey::bench {

inline constexpr const char* usage = R"(covey-bench: times covey's kernels, methods and indices.

  --file PATH     rows of numbers parted by commas or spaces; a header line is skipped
  --rows N        generated rows (100000)
  --cols N        generated columns (16)
  --clusters N    generated groups, and k for the methods that need one (20)
  --threads N     default: all
  --only TEXT     only what has TEXT in its group or name
  --json          print JSON in place of a table
)";

struct Settings {
    std::string file;
    Index rows = 100000;
    Index cols = 16;
    Index clusters = 20;
    int threads = 0;
    std::string only;
    bool json = false;
    bool help = false;
};

inline int positive(const std::string& flag, const std::string& text) {
    int value = 0;
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
    if (error != std::errc{} || *end != '\0' || value < 1) {
        throw std::invalid_argument(flag + " needs a positive integer, not '" + text + "'");
    }
    return value;
}

inline Settings parse(std::span<char*> words) {
    Settings settings;
    for (std::size_t i = 1; i < words.size(); ++i) {
        const std::string flag = words[i];
        const auto value = [&]() -> std::string {
            if (++i == words.size()) throw std::invalid_argument(flag + " needs a value");
            return words[i];
        };
        if (flag == "--file") {
            settings.file = value();
        } else if (flag == "--rows") {
            settings.rows = positive(flag, value());
        } else if (flag == "--cols") {
            settings.cols = positive(flag, value());
        } else if (flag == "--clusters") {
            settings.clusters = positive(flag, value());
        } else if (flag == "--threads") {
            settings.threads = positive(flag, value());
        } else if (flag == "--only") {
            settings.only = value();
        } else if (flag == "--json") {
            settings.json = true;
        } else if (flag == "--help" || flag == "-h") {
            settings.help = true;
        } else {
            throw std::invalid_argument("unknown option " + flag + "; see --help");
        }
    }
    return settings;
}

inline Matrix<double> read_rows(const std::string& path) {
    std::ifstream file(path);
    if (!file) throw std::invalid_argument("cannot open " + path);
    std::vector<double> values;
    Index cols = 0;
    std::string line;
    for (Index number = 1; std::getline(file, line); ++number) {
        if (line.starts_with("\xEF\xBB\xBF")) line.erase(0, 3);  // Excel's byte order mark
        std::ranges::replace(line, ',', ' ');
        std::istringstream cells(line);
        const Index before = std::ssize(values);
        for (double value = 0; cells >> value;) values.push_back(value);
        const Index count = std::ssize(values) - before;
        if (count == 0 && (number == 1 || cells.eof())) continue;
        if (cols == 0) cols = count;
        if (!cells.eof() || count != cols) {
            throw std::invalid_argument(path + ", line " + std::to_string(number) +
                                        ": expected only numbers, as many as in the first row");
        }
    }
    if (cols == 0) throw std::invalid_argument(path + " holds no numbers");
    return MatrixView<double>(values.data(), std::ssize(values) / cols, cols);
}

/// Unit Gaussians whose centres are about 8 from their nearest neighbour.
inline Matrix<double> generate_rows(const Settings& settings) {
    Random random(0);
    const auto cols = static_cast<double>(settings.cols);
    const double spread =
        8 * std::pow(static_cast<double>(settings.clusters), 1 / cols) / std::sqrt(2 * cols);
    Matrix<double> centers(settings.clusters, settings.cols);
    std::generate_n(centers.data(), centers.size(), [&] { return spread * random.normal(); });
    Matrix<double> rows(settings.rows, settings.cols);
    std::generate_n(rows.data(), rows.size(), [&] { return random.normal(); });
    for (Index i = 0; i < rows.rows(); ++i)
        rows.row(i) += centers.row(random.below(centers.rows()));
    return rows;
}

}  // namespace covey::bench

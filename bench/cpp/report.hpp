// Runs the chosen measurements and prints each, as a row of a Markdown table or as JSON.
#pragma once

#include <cmath>
#include <iostream>
#include <string>
#include <vector>

#include "peaks.hpp"
#include "settings.hpp"

namespace covey::bench {

struct Figure {
    const char* name;
    double value;
};
using Figures = std::vector<Figure>;

class Report {
public:
    Report(const Settings& settings, const Figures& context) : settings_(&settings) {
        std::cout.precision(7);
        std::cout << (settings.json ? "{" : "");
        print(context);
        std::cout
            << (settings.json
                    ? ", \"results\": ["
                    : "\n\n| group | name | seconds | figures |\n| --- | --- | --- | --- |\n");
        std::cout.precision(settings.json ? 7 : 4);
    }

    [[nodiscard]] bool wants(const std::string& group, const std::string& name) const {
        return (group + " " + name).find(settings_->only) != std::string::npos;
    }

    /// Times `action` and prints what `figures(seconds)` then says about it.
    void measure(const char* group, const std::string& name, FunctionRef<void()> action,
                 FunctionRef<Figures(double)> figures) {
        if (!wants(group, name)) return;
        const double seconds = best_seconds(action);
        if (settings_->json) {
            std::cout << (std::exchange(first_, false) ? "\n" : ",\n") << R"(  {"group": ")"
                      << group << R"(", "name": ")" << name << R"(", "seconds": )" << seconds
                      << ", ";
        } else {
            std::cout << "| " << group << " | " << name << " | " << seconds << " | ";
        }
        print(figures(seconds));
        std::cout << (settings_->json ? "}" : " |\n") << std::flush;
    }

    void finish() const { std::cout << (settings_->json ? "\n]}\n" : ""); }

private:
    void print(const Figures& figures) const {
        const char* separator = "";
        for (const auto& [name, value] : figures) {
            std::cout << std::exchange(separator, ", ");
            if (!settings_->json) {
                std::cout << name << ' ' << value;
            } else if (std::isfinite(value)) {
                std::cout << '"' << name << "\": " << value;
            } else {
                std::cout << '"' << name << "\": null";
            }
        }
    }

    const Settings* settings_;
    bool first_ = true;
};

}  // namespace covey::bench

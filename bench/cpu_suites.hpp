// The named suites of the CPU benchmark, and their targets.
#pragma once

#include <string>
#include <vector>

using Cases = std::vector<std::string>;

extern const char *const suite_help;

// Adds the suite's cases, or else `name` as a case.
void add_cases(Cases &cases, const std::string &name);

// The speed-up over a peer that a case aims for; 0 if it has no target.
double target(const std::string &name, const std::string &peer);

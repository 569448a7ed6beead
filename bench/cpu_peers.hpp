// The sorts that unisort is timed against. Each function adds those that can do the workload.
#pragma once

#include "cpu_case.hpp"

// Rows and segments are shared out among `threads`; one array gets one thread.
void add_vqsort(std::vector<Contender> &contenders, Workload &load, unsigned threads);
void add_numpy(std::vector<Contender> &contenders, Workload &load, unsigned threads);

// std::partial_sort as a top-k of the keys alone, in place. The threads share one array too.
void add_partial_sort(std::vector<Contender> &contenders, Workload &load, unsigned threads);

// libstdc++'s parallel mode, on one array of integers or of floats without NaNs.
void add_parallel_mode(std::vector<Contender> &contenders, Workload &load, unsigned threads);

std::string vqsort_version();
std::string numpy_version();

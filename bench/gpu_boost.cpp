// Times Boost.Compute on the default OpenCL device. For each case that it can run (one array of 32
// or 64-bit keys) it prints the case and its milliseconds. It is a program of its own so that the
// main benchmark needs no OpenCL loader.
#include <cstdio>
#include <numeric>

#include <boost/compute/algorithm/is_sorted.hpp>
#include <boost/compute/algorithm/stable_sort.hpp>
#include <boost/compute/algorithm/stable_sort_by_key.hpp>
#include <boost/compute/container/vector.hpp>
#include <boost/compute/system.hpp>

#include "case.hpp"
#include "gpu_timing.hpp"

namespace compute = boost::compute;

namespace {

template <class Key> double time_boost(const Case &c, compute::command_queue &queue) {
    std::vector<Key> host_keys(c.count);
    dist_fill(host_keys.data(), c.type, c.distribution, c.seed, c.count);
    const compute::vector<Key> input(host_keys.begin(), host_keys.end(), queue);
    compute::vector<Key> keys(c.count, queue.get_context());
    // Their contents do not change the time.
    compute::vector<cl_uint> values(c.payload_size ? c.count : 1, queue.get_context());

    const Stopwatch sort = host_stopwatch(
        [&] {
            if (c.payload_size)
                compute::stable_sort_by_key(keys.begin(), keys.end(), values.begin(), queue);
            else
                compute::stable_sort(keys.begin(), keys.end(), queue);
        },
        [&] { queue.finish(); });
    // It sorts in place, so the keys are put back, untimed, before each run.
    const double ms = median_ms([&](int runs) {
        double total = 0;
        for (int i = 0; i < runs; i++) {
            compute::copy(input.begin(), input.end(), keys.begin(), queue);
            queue.finish();
            total += sort(1);
        }
        return total;
    });
    if (!compute::is_sorted(keys.begin(), keys.end(), queue))
        throw std::runtime_error("the keys came out unsorted");
    return ms;
}

void run_case(const char *text) {
    const Case c = parse_case(text);
    const auto time = c.type == UNISORT_U32   ? time_boost<cl_uint>
                      : c.type == UNISORT_F32 ? time_boost<cl_float>
                      : c.type == UNISORT_U64 ? time_boost<cl_ulong>
                                              : nullptr;
    if (!time || !c.is_sort() || c.below || c.row_length || c.ragged || c.on_host ||
        c.payload_size > sizeof(cl_uint))
        return;
    std::printf("%s,%.5f\n", text, time(c, compute::system::default_queue()));
    std::fflush(stdout);
}

} // namespace

int main(int argc, char **argv) {
    int status = 0;
    for (int i = 1; i < argc; i++) {
        try {
            run_case(argv[i]);
        } catch (const std::exception &error) {
            std::fprintf(stderr, "bench-gpu-boost: %s: %s\n", argv[i], error.what());
            status = 1;
        }
    }
    return status;
}

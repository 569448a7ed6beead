// Warm timing, the same for the library and its peers.
#pragma once

#include <algorithm>
#include <chrono>
#include <cmath>
#include <functional>
#include <vector>

using Action = std::function<void()>;

// Queues this many runs, waits for them, and returns the milliseconds they took.
using Stopwatch = std::function<double(int runs)>;

inline Stopwatch host_stopwatch(const Action &run, const Action &wait) {
    return [=](int runs) {
        const auto start = std::chrono::steady_clock::now();
        for (int i = 0; i < runs; i++)
            run();
        wait();
        const auto elapsed = std::chrono::steady_clock::now() - start;
        return std::chrono::duration<double, std::milli>(elapsed).count();
    };
}

// The median time of one warm run. Whatever is far slower than `time_to_beat` is not repeated.
inline double median_ms(const Stopwatch &time, double time_to_beat = HUGE_VAL) {
    constexpr double set_up_ms = 50; // more than a first run spends on loading its kernels
    constexpr double sample_ms = 2;  // hides the 10 us that a wait costs
    constexpr double slow_ms = 20;   // runs this long hardly vary

    const double cold = time(1);
    if (cold - set_up_ms > 2 * time_to_beat)
        return cold;
    const double estimate = time(1);
    if (estimate > 2 * time_to_beat)
        return estimate;

    const int runs = static_cast<int>(std::clamp(std::ceil(sample_ms / estimate), 1.0, 100.0));
    std::vector<double> samples(estimate > 10 * slow_ms ? 1 : estimate > slow_ms ? 3 : 5);
    for (double &sample : samples)
        sample = time(runs) / runs;
    std::sort(samples.begin(), samples.end());
    return samples[samples.size() / 2];
}

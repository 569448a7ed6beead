/* Where a level samples a range. The sample moves with every run, so no input is unlucky twice. */
#ifndef UNISORT_KERNELS_SAMPLING_H
#define UNISORT_KERNELS_SAMPLING_H

#include "kernels/group.h"

/* One sample at a random place in each of `count` equal stretches of the range. */
typedef struct Sampling {
    u64 stride; /* in 1/65536 of an item */
    u32 count;
    u32 seed;
    u32 cluster_bits; /* so many neighbours, as a power of two, share one random place */
} Sampling;

INLINE u32 buckets_of(Level level, u64 length, u64 bucket_length) {
    return (u32)min((Position)(length - 1) / (Position)bucket_length + 1,
                    (Position)level.max_buckets);
}

INLINE Sampling plan_sampling(Level level, u64 length, u32 seed) {
    u32 buckets = buckets_of(level, length, level.bucket_length);
    Sampling sampling = {0, 1, seed, 0};
    if (buckets > 1) {
        u32 count = min(buckets * level.oversampling, level.most_samples);
        sampling.cluster_bits = level.cluster_bits;
        sampling.count = count >> sampling.cluster_bits << sampling.cluster_bits;
    }
    sampling.stride = (length << 16) / sampling.count;
    return sampling;
}

INLINE Position sample_position(Sampling sampling, u32 sample) {
    u32 others = (1u << sampling.cluster_bits) - 1, cluster = sample & ~others;
    u32 random = (cluster + sampling.seed) * 0x9E3779B1u;
    random = (random ^ random >> 15) * 0x85EBCA6Bu;
    u32 stretch = (u32)min(sampling.stride << sampling.cluster_bits >> 16, (u64)~0u) - others;
    return (Position)(cluster * sampling.stride >> 16) + multiply_high(random, stretch) +
           (sample - cluster);
}

#endif

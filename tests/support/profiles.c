#include "support/profiles.h"

#include <string.h>

#include "core/seams.h"

/* Staged host arrays of a few thousand items then move in several pieces. */
enum { KIB = 1024, PIECE_BYTES = 16 * KIB };

const Profile profiles[] = {
    {"native", "the device as it is", {0}},
    {"small-gpu",
     "no lane operations, 16 compute units, 32 KiB of local memory, groups of 256",
     {.compute_units = 16, .max_group_size = 256, .local_bytes = 32 * KIB}},
    {"tiny-gpu",
     "groups of 64 and 4 buckets a level, for deep partitions and batches of few items",
     {.compute_units = 2,
      .max_group_size = 64,
      .local_bytes = 32 * KIB,
      .bucket_limit = 4,
      .least_batch = 5000}},
    {"starved",
     "tiny-gpu with one sample a bucket, so that buckets overflow",
     {.compute_units = 2,
      .max_group_size = 64,
      .local_bytes = 32 * KIB,
      .bucket_limit = 4,
      .sample_limit = 1}},
    {"wide-gpu",
     "tiny-gpu with the kernels for more than 2^32 items",
     {.compute_units = 2,
      .max_group_size = 64,
      .local_bytes = 32 * KIB,
      .bucket_limit = 4,
      .goes_wide = true}},
    {"cpu-16", "a CPU with 16-byte vectors", {.is_cpu = true, .vector_bytes = 16}},
    {"cpu-32", "a CPU with 32-byte vectors", {.is_cpu = true, .vector_bytes = 32}},
    {"tiny-cpu",
     "cpu-16 with 5 threads and leaves of 1,024 items, so that few items take every path",
     {.is_cpu = true, .vector_bytes = 16, .compute_units = 5, .leaf_limit = 1024}},
    {"tiny-cpu-64",
     "tiny-cpu with 64-byte vectors",
     {.is_cpu = true, .vector_bytes = 64, .compute_units = 5, .leaf_limit = 1024}},
    {"starved-cpu",
     "tiny-cpu with 4 buckets a level and one sample a bucket",
     {.is_cpu = true,
      .vector_bytes = 16,
      .compute_units = 5,
      .leaf_limit = 1024,
      .bucket_limit = 4,
      .sample_limit = 1}},
    {"huge-cpu",
     "tiny-cpu-64 with 3 threads and 16 buckets a level, which borrows its output from 4,096 items",
     {.is_cpu = true,
      .vector_bytes = 64,
      .compute_units = 3,
      .leaf_limit = 1024,
      .bucket_limit = 16,
      .spill_limit = 4096}},
    {"starved-huge-cpu",
     "starved-cpu, which borrows its output from 1,024 items",
     {.is_cpu = true,
      .vector_bytes = 16,
      .compute_units = 5,
      .leaf_limit = 1024,
      .bucket_limit = 4,
      .sample_limit = 1,
      .spill_limit = 1024}},
    {"lone-huge-cpu",
     "huge-cpu with one thread and 4 buckets a level",
     {.is_cpu = true,
      .vector_bytes = 64,
      .compute_units = 1,
      .leaf_limit = 1024,
      .bucket_limit = 4,
      .spill_limit = 4096}},
    {"sm_75", "lane operations, 64 KiB", {.has_lane_ops = true, .local_bytes = 64 * KIB}},
    {"sm_86", "lane operations, 99 KiB", {.has_lane_ops = true, .local_bytes = 99 * KIB}},
    {"tiny-lanes",
     "tiny-gpu with lane operations",
     {.has_lane_ops = true,
      .max_group_size = 64,
      .local_bytes = 32 * KIB,
      .bucket_limit = 4,
      .least_batch = 5000}},
    {"starved-lanes",
     "lane operations and one sample a bucket",
     {.has_lane_ops = true, .sample_limit = 1}},
    {0}};

const Profile *find_profile(const char *name) {
    for (const Profile *profile = profiles; profile->name; profile++)
        if (strcmp(profile->name, name) == 0)
            return profile;
    return NULL;
}

static uint32_t or_own(uint32_t invented, uint32_t own) {
    return invented ? invented : own;
}

Capabilities profile_capabilities(const Profile *profile, Capabilities own) {
    if (profile == profiles)
        return own;
    Capabilities caps = profile->caps;
    caps.compute_units = or_own(caps.compute_units, own.compute_units);
    caps.fixed_local_from = own.fixed_local_from;
    caps.max_group_size = or_own(caps.max_group_size, own.max_group_size);
    caps.local_bytes = or_own(caps.local_bytes, own.local_bytes);
    return caps;
}

bool apply_profile(const Profile *profile, unisort_context *context) {
    if (profile == profiles)
        return true;
    unisort_device_info info = {.size = sizeof info};
    if (unisort_context_device(context, &info) != UNISORT_OK)
        return false;
    const Capabilities own = us_context_capabilities(context);
    const Capabilities caps = profile_capabilities(profile, own);
    /* Only OpenCL can compile the kernels again, without their lane operations. */
    const bool has_kernels =
        caps.has_lane_ops ? own.has_lane_ops : strncmp(info.id, "opencl", 6) == 0;
    if (!has_kernels || caps.local_bytes > own.local_bytes ||
        caps.max_group_size > own.max_group_size)
        return false;
    us_context_set_capabilities(context, &caps);
    /* Several threads queue the pieces, which OpenCL allows but crashes Oclgrind now and then. */
    if (!strstr(info.name, "Oclgrind"))
        us_context_set_piece_bytes(context, PIECE_BYTES);
    return true;
}

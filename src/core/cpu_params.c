/* Sizes the work of the CPU kernels, and shares it out among threads. */
#include "core/cpu.h"

enum {
    /* Waking a second thread costs about as much as sorting this many items. Others wake at the
     * same time, and need only half as many. */
    ITEMS_A_WORKER = 40000,
    /* Longer networks cost more than a partition, and leave a word too few bits for its key. */
    NETWORK_ITEMS = 16384,
    /* A network on keys that are their own words beats dealing up to this length. */
    BARE_LEAF = 32768,
    /* Vector partitions beat dealing while their two stacks stay near the core. */
    CLEAVED_BYTES = 1 << 20,
    /* Clearing a hash table, and giving it up, costs as much as sorting 5,000 keys. */
    MIN_HASHED_ITEMS = 32768,
    /* Counting is quick, and each worker has a histogram to clear and read. */
    COUNTED_ITEMS_A_WORKER = 160000,
    /* Each slice reads the whole array, so more would gain little. */
    MAX_SLICES = 8,
    /* Slabs beat dealing on arrays of up to this many leaves, or one if the keys have 64 bits: they
     * take twice as long to partition, and no longer to deal. */
    SLAB_LEAVES = 16,
    /* And up to this many if the keys are crowded. More would not fit a workspace that is kept. */
    MAX_SLAB_LEAVES = 416,
    /* Slabs and buckets: with this many, workers finish together. */
    TASKS_A_WORKER = 6,
    MIN_TASK_ITEMS = 6144,
    /* Shorter runs cost more in mispredicted branches than in partitions. */
    MIN_RUN_ITEMS = 128,
    /* A histogram of 16-bit keys costs as much to clear and read as sorting this many. */
    HISTOGRAM_LEAF = 32768,
    /* Shorter piles lose more to set-up than their smaller networks save. One sixteenth under a
     * power of two, so that few piles of uniform keys pass it. */
    PILE_ITEMS = 1920,
    /* With less on each of a worker's piles, too many of their blocks are partly empty. */
    HAND_PILE_ITEMS = 3640,
    /* For a table. Piles then vary by a third, which costs the networks little. */
    SAMPLES_A_PILE = 8,
    /* Piles of this much are sorted at once, even if that takes another deal. */
    STAGE_BYTES = 1 << 20,
    /* One thread finishes what two rounds leave of this many stages sooner than a third would. */
    STAGES_IN_TWO_ROUNDS = 16,
    /* From here on, writing the output past the cache is faster than fetching it ahead. */
    MIN_STREAMED_ITEMS = 12000000,
    /* The same for 8-byte indices, which go out in whole lines while the networks run. */
    MIN_STREAMED_INDICES = 2000000,
    /* With fewer ranges than this for each worker, they would finish unevenly. */
    RANGES_A_WORKER = 8,
    /* Handing out pieces takes a launch before, which pieces this long make up for. */
    MIN_PIECE_ITEMS = 65536,
    MAX_PIECES_A_WORKER = 64
};

/* A limit that tests set, or else the usual value. */
static uint32_t limited(uint32_t usual, uint32_t limit, uint32_t least) {
    return limit ? (uint32_t)us_clamp(limit, least, usual) : usual;
}

/* Dealing is faster than partitioning fewer than eight codes at a time. Tests' small leaves are
 * cleaved anyway. */
static bool cleaves(const Job *job, const Capabilities *caps) {
    return (caps->vector_bytes >= 8 * us_cpu_code_bytes(job) || caps->leaf_limit) &&
           !us_cpu_counts_keys(job) && job->algorithm != UNISORT_QUICKSORT;
}

static uint32_t usual_leaf(const Job *job, const Capabilities *caps) {
    if (us_cpu_counts_keys(job))
        return job->key_bytes == 1 ? 2 * MAX_SQUARE_WORDS : HISTOGRAM_LEAF;
    if (!cleaves(job, caps))
        return us_cpu_keys_are_words(job) ? BARE_LEAF : NETWORK_ITEMS;
    uint64_t entry_bytes = us_cpu_code_bytes(job) + (job->bare ? 0 : sizeof(u32));
    return (uint32_t)(CLEAVED_BYTES / us_max(entry_bytes, us_cpu_item_bytes(job)));
}

static void size_leaves(CpuParams *params, const Job *job, const Capabilities *caps) {
    const uint32_t least = 2 * MAX_SQUARE_WORDS;
    params->leaf_items = limited(usual_leaf(job, caps), caps->leaf_limit, least);
    params->network_items = cleaves(job, caps) ? limited(NETWORK_ITEMS, caps->leaf_limit / 2, least)
                                               : params->leaf_items;
    uint64_t stage = us_max(STAGE_BYTES / us_max(us_cpu_item_bytes(job), 8), params->leaf_items);
    params->stage_items = limited((uint32_t)stage, 4 * caps->leaf_limit, params->leaf_items);
    params->sampled_levels = limited(SAMPLED_LEVELS, caps->sample_limit, 1);
    params->hashed_from = limited(MIN_HASHED_ITEMS, 4 * caps->leaf_limit, 1);
    params->part_items = params->network_items;
    /* One more partition costs less than the ties among so many more positions. */
    if (cleaves(job, caps) && !us_cpu_keys_are_words(job))
        params->part_items /= 2;
}

static void size_piles(CpuParams *params, const Job *job, const Capabilities *caps) {
    params->pile_items = (uint32_t)us_min(PILE_ITEMS, params->leaf_items / 4);
    uint32_t streamed_from = params->index_bytes == 8 ? MIN_STREAMED_INDICES : MIN_STREAMED_ITEMS;
    params->streams = job->count >= limited(streamed_from, 4 * caps->leaf_limit, 1);
    uint64_t longest = us_cpu_longest_range(job);
    uint64_t piles = us_min(longest, job->count / params->workers) / HAND_PILE_ITEMS;
    piles = us_clamp(us_max(piles, longest / (params->leaf_items / 2)), USUAL_PILES / 2, MAX_PILES);
    params->all_piles =
        limited((uint32_t)piles, MAX_SHARED * caps->bucket_limit, MAX_SHARED * MIN_PILES);
    params->max_piles = limited(params->all_piles, caps->bucket_limit, MIN_PILES);
    params->samples_a_pile = limited(SAMPLES_A_PILE, caps->sample_limit, 1);
}

/* Rounds that find nothing to do still wake every thread, so they are planned only where single
 * threads might be slow to finish what is left. Slabs leave next to nothing. */
static uint32_t rounds_for(const Job *job, const CpuParams *params) {
    uint64_t stages = us_div_up(us_cpu_longest_range(job), params->stage_items);
    if (stages == 1 || params->slabs || !us_cpu_deals(job, params))
        return 1;
    return stages <= STAGES_IN_TWO_ROUNDS || params->workers <= 2 ? 2 : MAX_ROUNDS;
}

/* Whether one array may be shared out by vector partitions, which on narrower vectors lose to a
 * deal. */
static bool shares_by_partitions(const Job *job, const Capabilities *caps, uint64_t workers) {
    return workers > 1 && job->row_length == job->count && cleaves(job, caps) &&
           (caps->vector_bytes == 64 || caps->leaf_limit);
}

/* A slab or a bucket, its stacks and the next one share the cache, so each is an eighth of a leaf
 * unless that makes the runs too short. */
static void size_slabs(CpuParams *params, const Job *job, const Capabilities *caps) {
    uint64_t leaf = params->leaf_items, share = job->count / params->workers / TASKS_A_WORKER;
    uint64_t task = us_min(us_max(share, MIN_TASK_ITEMS), leaf / 8);
    uint64_t bucket = us_clamp(job->count / task * MIN_RUN_ITEMS, task, leaf / 4);
    uint64_t buckets = us_min(us_div_up(job->count, bucket), leaf / SAMPLES_A_BUCKET);
    uint64_t slab = us_clamp(buckets * MIN_RUN_ITEMS, task, leaf / 2);
    params->slab_items = (uint32_t)us_round_up(slab, LINE_BYTES);
    params->slabs = (uint32_t)us_div_up(job->count, params->slab_items);
    params->tree_samples = (uint32_t)buckets * SAMPLES_A_BUCKET;
    params->max_buckets =
        (uint32_t)us_min(limited(MAX_BUCKETS, caps->bucket_limit, MIN_PILES), 2 * buckets);
    params->prefers_deal = job->count > (us_cpu_keys_are_words(job) ? SLAB_LEAVES : 1) * leaf;
}

static void share_out(CpuParams *params, const Job *job, const Capabilities *caps) {
    bool counted = us_cpu_counts_keys(job);
    uint64_t worth_a_worker = limited(counted ? COUNTED_ITEMS_A_WORKER : ITEMS_A_WORKER,
                                      caps->leaf_limit, 2 * MAX_SQUARE_WORDS);
    uint64_t workers = job->count / worth_a_worker;
    workers = us_clamp(workers < 2 || counted ? workers : 2 * workers, 1, caps->compute_units);
    bool is_partitioned = shares_by_partitions(job, caps, workers);
    params->in_slices = is_partitioned && !job->bare && job->count <= 2ULL * params->leaf_items;
    if (params->in_slices) {
        workers = us_min(workers, MAX_SLICES);
        params->leaf_items = (uint32_t)job->count; /* one slice may get them all */
        /* If keys are written, all workers meet before they sort. */
        params->head_start =
            params->writes_keys ? 0 : (uint32_t)us_min(caps->head_start, job->count / 8);
    }
    params->workers = (uint32_t)workers;
    params->pieces = params->workers * (uint32_t)us_clamp(job->count / workers / MIN_PIECE_ITEMS, 1,
                                                          MAX_PIECES_A_WORKER);

    /* Each worker needs a histogram for each range that is counted, so few of those are shared. */
    uint64_t most_shared =
        counted ? RANGES_A_WORKER : us_min(workers * RANGES_A_WORKER, MAX_SHARED);
    uint64_t shortest = us_max(2 * worth_a_worker - 1, counted ? params->leaf_items : 0);
    params->shared_above =
        workers <= 1 ? job->count : us_max(us_div_up(job->count, most_shared), shortest);

    if (params->in_slices)
        return;
    uint64_t most_in_slabs = limited(MAX_SLAB_LEAVES * params->leaf_items, caps->spill_limit, 1);
    if (is_partitioned && job->bare && job->count <= most_in_slabs)
        size_slabs(params, job, caps);
    if (us_cpu_longest_range(job) > params->shared_above)
        params->rounds = rounds_for(job, params);
}

CpuParams us_cpu_params(const Job *job, const Capabilities *caps) {
    CpuParams params = {
        .order = job->order,
        .count = job->count,
        .row_length = job->row_length,
        .range_count = us_range_count(job),
        .needless_at = job->needless_at,
        .bare = job->bare,
        .writes_keys = job->keys_out.slot != SLOT_NONE,
        .index_bytes = job->payload == PAYLOAD_INDICES ? job->value_bytes : 0,
    };
    size_leaves(&params, job, caps);
    share_out(&params, job, caps);
    size_piles(&params, job, caps);
    return params;
}

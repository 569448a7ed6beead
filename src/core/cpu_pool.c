/* The blocks that the CPU kernels deal items into: those of the pool, and for a huge sort, berths
 * in its output. See hand.h and berths.h in backend_opencl/cpu. */
#include "core/cpu.h"

enum {
    /* With many threads nothing this large is kept, but its fresh pages cost little. */
    MIN_BORROWING_BYTES = 256 << 20,
    /* Of a hand's pile, one block may miss its berth to the rounding of the share, one to each end
     * of the pile's place, and one to the rule that no berth lies before its items. */
    UNBERTHED_A_PILE = 4,
    /* What the rest of the workspace takes at most: for each worker, and in lists for each turn. */
    BYTES_A_WORKER = 7 << 20,
    BYTES_A_TURN = sizeof(u16) + 2 * sizeof(u32) + 2 * sizeof(Move)
};

/* More would have too many blocks and berths to number. */
static const uint64_t MAX_BORROWING_ITEMS = UINT64_C(1) << 36;

static uint64_t block_items(const Job *job) {
    return BLOCK_ITEMS_FOR(us_cpu_item_bytes(job));
}

static uint64_t block_bytes(const Job *job) {
    return block_items(job) * us_cpu_item_bytes(job);
}

static uint64_t all_turns(const CpuParams *params) {
    return params->workers * params->own_blocks + params->spill_turns;
}

static uint64_t pool_blocks(const CpuParams *params) {
    return params->workers * params->own_blocks + UNLENT(params->spill_turns, params->lent_share);
}

/* A deal needs a block to start each pile, and room for `held` items. */
static uint64_t blocks_to_deal(const Job *job, const CpuParams *params, uint64_t count,
                               uint64_t held) {
    return us_cpu_most_piles(params, count) + SPARE_BLOCKS + held / block_items(job);
}

/* What a worker's own blocks cannot hold goes to the spill area, which has room for all items. */
static void size_pool(CpuParams *params, const Job *job) {
    uint64_t longest = us_cpu_longest_range(job), stage = us_min(longest, params->stage_items);
    if (params->rounds && (!params->slabs || params->prefers_deal)) {
        params->own_blocks = params->shared_blocks = blocks_to_deal(job, params, job->count, 0);
        /* A staged pile is dealt again while the round's piles fill the spill area. */
        if (stage > params->leaf_items)
            params->own_blocks += blocks_to_deal(job, params, stage, stage);
    } else if (us_cpu_deals_alone(job, params)) {
        /* A worker that deals row after row into the same blocks finds them in its cache. */
        bool holds_all = !params->rounds && longest * params->workers < job->count;
        params->own_blocks = blocks_to_deal(job, params, longest, holds_all ? longest : 0);
        if (holds_all)
            return;
    }
    params->spill_turns = params->own_blocks ? job->count / block_items(job) : 0;
}

/* ---- Borrowing the output ---- */

/* The blocks that the spill area may have, if the workspace is to be kept between calls. */
static uint64_t affordable_spill(const Schedule *schedule, const Job *job,
                                 const CpuParams *params) {
    uint64_t others = schedule->workspace_bytes + all_turns(params) * BYTES_A_TURN +
                      params->workers * (params->own_blocks * block_bytes(job) + BYTES_A_WORKER);
    return (MAX_KEPT_BYTES - us_min(others, MAX_KEPT_BYTES)) / block_bytes(job);
}

static CpuParams with_berths(CpuParams params, const Job *job) {
    uint64_t unberthed = UNBERTHED_A_PILE * us_cpu_most_piles(&params, job->count) + MAX_SHARED;
    params.own_blocks += unberthed;
    params.shared_blocks += params.shared_blocks ? unberthed : 0;
    params.lent_bytes = (uint32_t)us_max(job->value_bytes, params.writes_keys ? job->key_bytes : 0);
    params.berths = (uint32_t)us_div_up(job->count * params.lent_bytes, block_bytes(job));
    return params;
}

/* Enough to leave `pooled` blocks, unless items are wider than the output's entries. */
static uint32_t share_to_lend(const Job *job, const CpuParams *params, uint64_t pooled) {
    uint64_t wanted = us_div_up((params->spill_turns - pooled) * WHOLE_SHARE, params->spill_turns);
    return (uint32_t)us_min(wanted,
                            (uint64_t)WHOLE_SHARE * params->lent_bytes / us_cpu_item_bytes(job));
}

/* A block in a berth must be moved once more. That costs as much as a fresh page at best, but more
 * than a kept one, so the output lends only what the kept workspace cannot hold. */
static void borrow_output(CpuParams *params, const Schedule *schedule, const Job *job,
                          const Capabilities *caps) {
    uint64_t tested = caps->spill_limit / block_items(job);
    uint64_t most =
        us_max(affordable_spill(schedule, job, params), MIN_BORROWING_BYTES / block_bytes(job));
    if (params->spill_turns <= (tested ? tested : most) || job->count > MAX_BORROWING_ITEMS)
        return;
    CpuParams lent = with_berths(*params, job);
    lent.lent_share =
        share_to_lend(job, &lent, tested ? tested : affordable_spill(schedule, job, &lent));
    if (tested || pool_blocks(&lent) < pool_blocks(params))
        *params = lent;
}

/* ---- Memory ---- */

/* Slabs are done with the pool before anything is dealt into it. */
static void reserve_blocks(Schedule *schedule, CpuParams *params, const Job *job) {
    Regions *at = &params->at;
    uint64_t codes = (uint64_t)params->slabs * (params->slab_items + PARTITION_OVERRUN);
    uint64_t code_bytes = codes * us_cpu_code_bytes(job);
    uint64_t start_bytes = (params->max_buckets + 1ULL) * params->slabs * sizeof(u32);
    uint64_t dealt_bytes = pool_blocks(params) * block_bytes(job);
    at->pool = us_cpu_region(schedule, us_max(dealt_bytes, code_bytes + start_bytes), 1);
    at->run_starts = at->pool + code_bytes;
    at->tree = us_cpu_region(schedule, params->slabs ? 1 : 0, sizeof(Tree));
}

static void reserve_lists(Schedule *schedule, CpuParams *params) {
    Regions *at = &params->at;
    at->owners = us_cpu_region(schedule, all_turns(params), sizeof(u16));
    at->lists = us_cpu_region(schedule, all_turns(params), sizeof(u32));
    if (params->is_huge) {
        at->taken = us_cpu_region(schedule, all_turns(params), sizeof(u32));
        at->moves = us_cpu_region(schedule, params->berths, sizeof(Move));
    }
}

void us_cpu_reserve_pool(Schedule *schedule, const Job *job, const Capabilities *caps,
                         CpuParams *params) {
    if (us_cpu_deals(job, params))
        size_pool(params, job);
    /* Slabs cannot use berths, and the odd-even sort has no program with them. */
    if (job->algorithm != UNISORT_ODD_EVEN && !params->slabs)
        borrow_output(params, schedule, job, caps);
    uint64_t most_items = us_max(pool_blocks(params) * block_items(job), us_cpu_longest_range(job));
    params->is_huge = params->berths || most_items > UINT32_MAX;
    reserve_blocks(schedule, params, job);
    reserve_lists(schedule, params);
}

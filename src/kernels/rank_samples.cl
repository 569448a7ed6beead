/* Orders the sample of a lone range on the whole device, where one group would keep it waiting,
 * longest on awkward keys. A sample's rank is the number of samples that come before it. A group
 * counts those in one part of the sample, for RANKED_TOGETHER samples. */
#include "kernels/sampling.h"

INLINE Key sampled_key(Items in, Sampling sampling, u32 sample) {
    return in.keys[sample_position(sampling, min(sample, sampling.count - 1))];
}

KERNEL void rank_samples(SORT_PARAMETERS) {
    start_kernel();
    Arrays arrays = SORT_ARRAYS;
    if (is_needless(params.needless_at, arrays))
        return;
    LOCAL u32 *ranks = (LOCAL u32 *)local_memory;
    LOCAL Key *codes = (LOCAL Key *)(ranks + RANKED_TOGETHER);
    Sampling sampling = plan_sampling(params.to, params.count, params.seed);
    u32 part = group_id() % RANK_PARTS, first = part * sampling.count / RANK_PARTS;
    u32 length = (part + 1) * sampling.count / RANK_PARTS - first;
    u32 own = group_id() / RANK_PARTS * RANKED_TOGETHER + item_id() % RANKED_TOGETHER;

    Key key = sampled_key(arrays.in, sampling, own);
    for (u32 i = item_id(); i < length; i += group_size())
        codes[i] = order_code(params.order, sampled_key(arrays.in, sampling, first + i));
    if (item_id() < RANKED_TOGETHER)
        ranks[item_id()] = 0;
    group_barrier();

    Key code = order_code(params.order, key);
    u32 shares = group_size() / RANKED_TOGETHER, share = item_id() / RANKED_TOGETHER;
    u32 i = share * length / shares, end = (share + 1) * length / shares, before = 0;
    for (u32 earlier = min(max(own, first) - first, end); i < earlier; i++)
        before += codes[i] <= code;
    for (; i < end; i++)
        before += codes[i] < code;
    atomic_add(&ranks[item_id() % RANKED_TOGETHER], before);
    group_barrier();
    if (item_id() >= RANKED_TOGETHER || own >= sampling.count)
        return;
    GLOBAL Ranked *ranked = IN_WORKSPACE(Ranked, arrays, params.to.ranked_at) + own;
    ranked->before[part] = (u16)ranks[item_id()];
    if (part == 0)
        ranked->key = key;
}

#include "core/job.h"

#include <inttypes.h>

#include "core/error.h"
#include "core/types.h"

enum { MAX_VALUE_BYTES = 16 };

/* Beyond any machine's memory, and low enough that no size in bytes can overflow. */
static const uint64_t MAX_COUNT = UINT64_C(1) << 48;

static uint64_t low_bits(uint32_t count) {
    return count < 64 ? (UINT64_C(1) << count) - 1 : UINT64_MAX;
}

static unisort_status check_choices(const unisort_problem *problem) {
    if (!us_key_type(problem->key_type))
        return US_INVALID("key_type %d is not a unisort_type", (int)problem->key_type);
    if ((unsigned)problem->operation > UNISORT_COUNT_DISTINCT)
        return US_INVALID("operation %d is not a unisort_operation", (int)problem->operation);
    if ((unsigned)problem->direction > UNISORT_DESCENDING)
        return US_INVALID("direction %d is not a unisort_direction", (int)problem->direction);
    if ((unsigned)problem->algorithm > UNISORT_ODD_EVEN)
        return US_INVALID("algorithm %d is not a unisort_algorithm", (int)problem->algorithm);
    return UNISORT_OK;
}

static unisort_status set_shape(Job *job, const unisort_problem *problem) {
    if (problem->count > MAX_COUNT)
        return US_INVALID("count %" PRIu64 " is above the limit of 2^48", problem->count);
    if (problem->segment_count > MAX_COUNT)
        return US_INVALID("segment_count %" PRIu64 " is above the limit of 2^48",
                          problem->segment_count);
    if (problem->row_length && problem->segment_count)
        return US_INVALID("both row_length and segment_count are set; set at most one");
    if (problem->row_length && problem->count % problem->row_length != 0)
        return US_INVALID("row_length %" PRIu64 " does not divide count %" PRIu64,
                          problem->row_length, problem->count);

    job->count = problem->count;
    job->segment_count = problem->segment_count;
    if (problem->segment_count)
        job->offsets.slot = SLOT_OFFSETS;
    else
        job->row_length = problem->row_length ? problem->row_length : problem->count;
    return UNISORT_OK;
}

static unisort_status set_values(Job *job, uint32_t value_size) {
    if (value_size < 1 || value_size > MAX_VALUE_BYTES)
        return US_INVALID("value_size is %u; it must be 1 to %d", value_size, MAX_VALUE_BYTES);
    job->payload = PAYLOAD_VALUES;
    job->value_bytes = value_size;
    job->values_in.slot = SLOT_VALUES_IN;
    job->values_out.slot = SLOT_VALUES_OUT;
    return UNISORT_OK;
}

/* Of an index or a count. */
static unisort_status number_bytes(const Job *job, uint32_t index_size, uint32_t *bytes) {
    if (index_size != 0 && index_size != 4 && index_size != 8)
        return US_INVALID("index_size is %u; it must be 4 or 8", index_size);
    uint64_t span = job->segment_count ? job->count : us_min(job->row_length, job->count);
    if (index_size == 4 && span > US_MAX_NARROW_SPAN)
        return US_INVALID("4-byte indices cannot number %" PRIu64 " items; set index_size to 8",
                          span);
    *bytes = index_size ? index_size : 8;
    return UNISORT_OK;
}

static unisort_status set_indices(Job *job, uint32_t index_size) {
    job->payload = PAYLOAD_INDICES;
    job->values_out.slot = SLOT_INDICES;
    return number_bytes(job, index_size, &job->value_bytes);
}

static unisort_status set_counts(Job *job, uint32_t index_size) {
    job->counts.slot = SLOT_COUNTS;
    return number_bytes(job, index_size, &job->count_bytes);
}

static unisort_status set_top_k(Job *job, const unisort_problem *problem) {
    job->task = TASK_TOP_K;
    job->k = problem->k;
    if (job->k == 0)
        return US_INVALID("k is 0; top-k needs at least 1");
    if (!job->segment_count && job->k > job->row_length)
        return US_INVALID("k is %" PRIu64 ", but %s only %" PRIu64 " items", job->k,
                          problem->row_length ? "a row has" : "the array has", job->row_length);
    if (job->segment_count && job->k > MAX_COUNT / job->segment_count)
        return US_INVALID("k times segment_count is above the limit of 2^48");
    return set_indices(job, problem->index_size);
}

static unisort_status set_runs(Job *job, const unisort_problem *problem) {
    job->task = problem->operation == UNISORT_UNIQUE ? TASK_UNIQUE : TASK_RUN_LENGTHS;
    job->run_count.slot = SLOT_RUN_COUNT;
    if (job->row_length != job->count || job->segment_count)
        return US_INVALID("unique and run lengths take one array; for rows and segments there is "
                          "UNISORT_COUNT_DISTINCT");
    if (problem->extras & ~(uint64_t)(UNISORT_WITH_COUNTS | UNISORT_WITH_INVERSE))
        return US_INVALID(
            "extras has bits other than UNISORT_WITH_COUNTS and UNISORT_WITH_INVERSE");
    if (job->task == TASK_RUN_LENGTHS || problem->extras & UNISORT_WITH_COUNTS)
        US_TRY(set_counts(job, problem->index_size));
    return problem->extras & UNISORT_WITH_INVERSE ? set_indices(job, problem->index_size)
                                                  : UNISORT_OK;
}

static unisort_status set_operation(Job *job, const unisort_problem *problem) {
    job->keys_in.slot = SLOT_KEYS_IN;
    job->keys_out.slot = SLOT_KEYS_OUT;
    switch (problem->operation) {
    case UNISORT_ARGSORT:
        job->keys_out.slot = SLOT_NONE;
        return set_indices(job, problem->index_size);
    case UNISORT_ARGSORT_WITH_KEYS:
        return set_indices(job, problem->index_size);
    case UNISORT_SORT_PAIRS:
        return set_values(job, problem->value_size);
    case UNISORT_TOP_K:
        return set_top_k(job, problem);
    case UNISORT_UNIQUE:
    case UNISORT_RUN_LENGTHS:
        return set_runs(job, problem);
    case UNISORT_COUNT_DISTINCT:
        job->task = TASK_COUNT_DISTINCT;
        job->keys_out.slot = SLOT_NONE;
        return set_counts(job, problem->index_size);
    default:
        return UNISORT_OK;
    }
}

static unisort_status set_algorithm(Job *job, unisort_algorithm algorithm) {
    job->algorithm = algorithm;
    if (algorithm == UNISORT_ODD_EVEN && job->task != TASK_RUN_LENGTHS &&
        job->row_length > UNISORT_ODD_EVEN_LIMIT)
        return US_INVALID("odd-even sorts rows of up to %d items, not %" PRIu64
                          "; choose another algorithm",
                          UNISORT_ODD_EVEN_LIMIT, job->row_length);
    return UNISORT_OK;
}

/* The numbers that key_order.h explains. */
static KeyOrder ascending_order(const KeyType *type, bool bare) {
    uint64_t all = low_bits(8 * type->bytes);
    uint64_t below_top = all >> 1;
    uint64_t top = all ^ below_top;
    KeyOrder order = {.sign_flip = type->is_signed ? top : 0, .ceiling = all, .mask = all};
    if (type->mantissa_bits == 0)
        return order;

    uint64_t mantissa = low_bits(type->mantissa_bits);
    uint64_t infinity = below_top ^ mantissa;
    order.negative_flip = below_top;
    order.rotation = mantissa;
    order.minus_zero = below_top - order.rotation;
    if (!bare) {
        order.ceiling = (top | infinity) - order.rotation + 1;
        order.ties_zeros = 1;
    }
    return order;
}

static unisort_status set_order(Job *job, const unisort_problem *problem) {
    const KeyType *type = us_key_type(problem->key_type);
    uint32_t bits = 8 * type->bytes;
    uint32_t begin = problem->begin_bit;
    uint32_t end = problem->end_bit ? problem->end_bit : bits;
    bool all_bits = begin == 0 && end == bits;
    if (type->mantissa_bits && !all_bits)
        return US_INVALID("a bit range needs integer keys, not %s", type->name);
    if (begin >= end || end > bits)
        return US_INVALID("the bit range [%u, %u) needs begin_bit < end_bit <= %u", begin, end,
                          bits);

    job->key_bytes = type->bytes;
    job->is_float = type->mantissa_bits != 0;
    job->bare = job->task == TASK_SORT && job->payload == PAYLOAD_NONE && all_bits;
    job->order = ascending_order(type, job->bare);
    job->order.reverse = problem->direction == UNISORT_DESCENDING ? low_bits(bits) : 0;
    job->order.mask = low_bits(end) ^ low_bits(begin);
    return UNISORT_OK;
}

unisort_status us_job_make(const unisort_problem *problem, Job *job) {
    *job = (Job){0};
    US_TRY(check_choices(problem));
    US_TRY(set_shape(job, problem));
    US_TRY(set_operation(job, problem));
    US_TRY(set_algorithm(job, problem->algorithm));
    return set_order(job, problem);
}

/* What the planner and the backends share: a device's capabilities, and the steps it can run. */
#ifndef UNISORT_CORE_STEP_H
#define UNISORT_CORE_STEP_H

#include <stdbool.h>
#include <stdint.h>

/* All that the planner knows of a device. Tests invent these. */
typedef struct Capabilities {
    bool is_cpu;               /* wants one work-item a group and long contiguous chunks */
    bool has_lane_ops;         /* GPUs: 32 neighbouring work-items can shuffle and vote */
    uint32_t compute_units;    /* multiprocessors, or threads on a CPU */
    uint32_t max_group_size;   /* work-items */
    uint32_t local_bytes;      /* local memory that one group may use */
    uint32_t fixed_local_from; /* larger sizes must be compiled into a kernel; 0 for none */
    uint32_t vector_bytes;     /* CPUs: the width of a vector register */
    uint32_t head_start;       /* CPUs: items that group 0 sorts before the other threads wake */
    uint32_t sample_limit;     /* tests: at most this many samples a bucket; 0 for no limit */
    uint32_t bucket_limit;     /* tests: at most this many buckets a level; 0 for no limit */
    uint32_t least_batch;      /* tests: items from which a GPU takes long rows in batches; or 0 */
    bool goes_wide;            /* tests: a GPU treats short ranges as it does those past 2^32 */
    uint32_t leaf_limit;  /* tests: a CPU sorts at most this many items in its cache; likewise */
    uint32_t spill_limit; /* tests: a CPU borrows its output to deal more items; likewise */
} Capabilities;

/* The most scratch that host calls keep for the next. It covers 2^24 items of any kind. */
enum { MAX_KEPT_BYTES = 512 << 20 };

/* The buffers of a run. */
typedef enum Slot {
    SLOT_NONE, /* the kernel gets a pointer that it must not use */
    SLOT_KEYS_IN,
    SLOT_KEYS_OUT,
    SLOT_VALUES_IN,
    SLOT_VALUES_OUT,
    SLOT_INDICES,
    SLOT_OFFSETS,
    SLOT_COUNTS,
    SLOT_RUN_COUNT,
    SLOT_WORKSPACE,
    SLOT_COUNT
} Slot;

typedef struct Place {
    Slot slot;
    uint64_t offset; /* bytes */
} Place;

/* One entry point of one program, compiled for one set of widths. */
typedef struct KernelId {
    const char *program; /* the source file's name without its ending */
    const char *entry;
    /* A program of the caller's, or NULL for one of the library's. */
    const struct unisort_source *source;
    uint8_t key_bytes;       /* KEY_BYTES in the source */
    uint8_t value_bytes;     /* VALUE_BYTES */
    uint8_t position_bytes;  /* POSITION_BYTES: of a place within one range; 0 for CPU programs */
    uint8_t vector_bytes;    /* VECTOR_BYTES; 0 for GPU programs */
    uint8_t fixed_local_kib; /* FIXED_LOCAL_KIB; 0 where the launch gives the size */
    bool lane_ops;           /* LANE_OPS, as 0 or 1 */
} KernelId;

enum { MAX_STEP_PLACES = 12, MAX_PARAM_BYTES = 512 };

typedef enum StepKind {
    STEP_LAUNCH,
    STEP_FILL, /* sets `bytes` at places[0] to `fill_byte` */
    STEP_COPY  /* `bytes` from places[1] to places[0]; nothing if they are the same memory */
} StepKind;

/* A kernel's arguments are its parameter struct by value, then a (pointer, 64-bit byte offset)
 * pair for each place, then under OpenCL a __local pointer if local_bytes is not 0 and
 * not compiled in. */
typedef struct Step {
    StepKind kind;
    uint32_t place_count;
    Place places[MAX_STEP_PLACES];
    uint64_t bytes;

    KernelId kernel;
    const char *phase; /* for descriptions: what the kernel does in this launch, or NULL */
    uint32_t groups;
    uint32_t group_size;
    uint32_t local_bytes;
    uint8_t fill_byte;
    bool seeded; /* each run puts a fresh random number in the first four bytes of `params` */
    uint32_t param_bytes;
    _Alignas(8) unsigned char params[MAX_PARAM_BYTES];
} Step;

#endif

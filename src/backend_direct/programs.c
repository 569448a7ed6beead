#include "backend_direct/programs.h"

#include <string.h>

#define DECLARE(name, key, value, vector) DirectProgram us_##name##_##key##_##value##_##vector;
DIRECT_VARIANTS(DECLARE)

typedef struct Variant {
    const char *name;
    uint8_t key_bytes;
    uint8_t value_bytes;
    uint8_t vector_bytes;
    DirectProgram *program;
} Variant;

#define DESCRIBE(name, key, value, vector)                                                         \
    {#name, key, value, vector, us_##name##_##key##_##value##_##vector},
static const Variant variants[] = {DIRECT_VARIANTS(DESCRIBE)};

/* The variants are built for levels 3 and 4 of x86-64, which not every compiler can ask for by
 * name. No processor has these features without the rest of their level. */
uint32_t us_direct_vector_bytes(void) {
    if (!__builtin_cpu_supports("avx2") || !__builtin_cpu_supports("bmi2") ||
        !__builtin_cpu_supports("fma"))
        return 0;
    bool has_level_4 = __builtin_cpu_supports("avx512vl") && __builtin_cpu_supports("avx512bw") &&
                       __builtin_cpu_supports("avx512dq") && __builtin_cpu_supports("avx512cd");
    return has_level_4 ? 64 : 32;
}

DirectProgram *us_direct_program(const KernelId *id) {
    for (size_t i = 0; i < sizeof variants / sizeof *variants; i++) {
        const Variant *variant = &variants[i];
        if (variant->key_bytes == id->key_bytes && variant->value_bytes == id->value_bytes &&
            variant->vector_bytes == id->vector_bytes && strcmp(variant->name, id->program) == 0)
            return variant->program;
    }
    return NULL;
}

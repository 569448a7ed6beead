/* Makes an ordinary function, VARIANT, of the CPU program in the file PROGRAM. All its KERNELS take
 * a PARAMS and then as many buffers as BUFFERS says. */
#include "backend_direct/builtins.h"
#include PROGRAM

#define PLACES_1 places[0], 0
#define PLACES_2 PLACES_1, places[1], 0
#define PLACES_3 PLACES_2, places[2], 0
#define PLACES_4 PLACES_3, places[3], 0
#define PLACES_5 PLACES_4, places[4], 0
#define PLACES_6 PLACES_5, places[5], 0
#define PLACES_7 PLACES_6, places[6], 0
#define PLACES_8 PLACES_7, places[7], 0
#define JOIN(a, b) a##b
#define PLACES(count) JOIN(PLACES_, count)

#define RUN_IF_NAMED(name)                                                                         \
    if (is_named(entry, #name))                                                                    \
        name(*params, PLACES(BUFFERS));                                                            \
    else

static bool is_named(const char *entry, __constant char *name) {
    while (*entry && *entry == *name)
        entry++, name++;
    return *entry == *name;
}

/* See DirectProgram in programs.h. */
bool VARIANT(const char *entry, const PARAMS *params, __global char *const *places) {
    KERNELS(RUN_IF_NAMED) return false;
    return true;
}

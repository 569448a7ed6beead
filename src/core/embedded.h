/* The kernel programs inside the library. embed.py writes the tables; a NULL name ends each. */
#ifndef UNISORT_CORE_EMBEDDED_H
#define UNISORT_CORE_EMBEDDED_H

#include <stdint.h>

typedef struct EmbeddedProgram {
    const char *name;
    uint8_t key_bytes; /* what a fatbin was compiled for; source text serves all widths */
    uint8_t value_bytes;
    uint8_t position_bytes;
    uint8_t max_registers; /* of source text, as in unisort_source */
    const char *code;
} EmbeddedProgram;

extern const EmbeddedProgram us_opencl_programs[]; /* source text */
extern const EmbeddedProgram us_cuda_programs[];   /* fatbins */

#endif

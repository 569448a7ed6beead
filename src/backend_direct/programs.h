/* The variants of program.cl that are in the library. */
#ifndef UNISORT_BACKEND_DIRECT_PROGRAMS_H
#define UNISORT_BACKEND_DIRECT_PROGRAMS_H

#include "core/step.h"

/* Runs one group of the kernel `entry`. Returns false if the program has no such kernel. */
typedef bool DirectProgram(const char *entry, const void *params, char *const *places);

/* The widest vectors that this processor has variants for, or 0. */
uint32_t us_direct_vector_bytes(void);

/* NULL if there is no such variant. */
DirectProgram *us_direct_program(const KernelId *id);

#endif

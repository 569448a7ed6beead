/* A host call that fits its device. A CPU works on the arrays where they lie. A GPU, or a CPU given
 * a misaligned array, gets a copy and sorts that in place. */
#ifndef UNISORT_CORE_WHOLE_H
#define UNISORT_CORE_WHOLE_H

#include "core/call.h"

/* Does nothing but clear `fits` if the call takes more than `room` bytes of the device's memory. */
unisort_status us_run_whole(unisort_context *context, Call *call, uint64_t room, bool *fits);

#endif

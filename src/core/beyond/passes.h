/* A sort or top-k that is larger than its device. It goes through in chunks (chunks.h), on several
 * lanes at once (lane.h), in one pass or more.
 *
 * A failure leaves the inputs intact. In place, all but the last pass write to scratch memory, and
 * the last cannot fail: it only copies and merges, which the host takes over if the device fails.
 */
#ifndef UNISORT_CORE_BEYOND_PASSES_H
#define UNISORT_CORE_BEYOND_PASSES_H

#include "core/call.h"

/* Takes at most `room` bytes of the device's memory. */
unisort_status us_run_in_chunks(unisort_context *context, Call *call, uint64_t room);

#endif

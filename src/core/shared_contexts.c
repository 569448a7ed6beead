#include "core/shared_contexts.h"

#include <stdlib.h>

#include "core/context.h"
#include "core/error.h"

typedef struct SharedContext {
    const unisort_device_info *listed_as;
    unisort_context *context;
    struct SharedContext *next;
} SharedContext;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static SharedContext *shared_contexts;

static unisort_status find_or_open(const FoundDevice *device, unisort_context **context) {
    for (const SharedContext *shared = shared_contexts; shared; shared = shared->next) {
        if (shared->listed_as == device->info && shared->context->backend == device->backend) {
            *context = shared->context;
            return UNISORT_OK;
        }
    }
    US_TRY(us_context_open(device->backend, device->index, context));
    SharedContext *added = malloc(sizeof *added);
    if (!added) {
        unisort_context_destroy(*context);
        return US_NO_HOST_MEMORY();
    }
    *added = (SharedContext){device->info, *context, shared_contexts};
    shared_contexts = added;
    return UNISORT_OK;
}

unisort_status us_shared_context(const FoundDevice *device, unisort_context **context) {
    pthread_mutex_lock(&lock);
    unisort_status status = find_or_open(device, context);
    pthread_mutex_unlock(&lock);
    return status;
}

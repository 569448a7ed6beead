/* Invented capabilities, so that one device can run what the planner would choose for others. */
#ifndef UNISORT_TESTS_PROFILES_H
#define UNISORT_TESTS_PROFILES_H

#include "core/step.h"
#include "unisort/unisort.h"

typedef struct Profile {
    const char *name;
    const char *purpose;
    /* Compute units, group size and local memory left at 0 stay the device's own. */
    Capabilities caps;
} Profile;

/* A NULL name ends the list. The first is "native". */
extern const Profile profiles[];

/* NULL for a name that is not in the list. */
const Profile *find_profile(const char *name);

Capabilities profile_capabilities(const Profile *profile, Capabilities own);

/* False, and nothing changes, if the context's device cannot run such plans. */
bool apply_profile(const Profile *profile, unisort_context *context);

#endif

/* A user's program, in the part of C that is also C++. */
#include <stdio.h>

#include <unisort/kernels.h>
#include <unisort/unisort.h>

/* The library has a function of this name too, which must not clash. */
#ifdef __cplusplus
extern "C"
#endif
    int
    us_solve(void);
int us_solve(void) {
    float keys[] = {2.5f, -1, 7};
    if (unisort_sort(keys, 3, UNISORT_F32) != UNISORT_OK)
        return fprintf(stderr, "%s\n", unisort_last_error());
    printf("%s: %g %g %g\n", unisort_version(), keys[0], keys[1], keys[2]);
    return 0;
}

int main(void) {
    return us_solve() != 0;
}

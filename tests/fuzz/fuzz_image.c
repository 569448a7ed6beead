/* The examples' pictures and volumes. */
#include "image.h"

#include <math.h>

#include "harness.h"

Verdict read_input(Input input) {
    Failure failure = {0};
    Image image;
    if (!image_load(input.path, &image, &failure))
        return refusal(&failure);
    for (int axis = X; axis < AXES; axis++)
        CHECK(image.shape[axis] > 0 && isfinite(image.spacing[axis]) && image.spacing[axis] > 0);
    CHECK(isfinite(image.slope) && isfinite(image.intercept));

    const size_t bytes = image_count(&image) * image.frames * unisort_type_size(image.type);
    uint64_t digest = digest_more(image.type, image.shape, sizeof image.shape);
    digest = digest_more(digest, image.spacing, sizeof image.spacing);
    digest = digest_more(digest, image.samples, bytes);
    image_free(&image);
    return (Verdict){true, digest};
}

/* dump_image FILE: writes what the examples' readers make of it, as a .npy array of doubles with
 * the axes frame, z, y, x. The voxel's sides go to standard error. */
#include <stdio.h>

#include "image.h"
#include "npy.h"
#include "report.h"

int main(int argc, char **argv) {
    Failure failure = {0};
    Image image;
    if (argc != 2 || !image_load(argv[1], &image, &failure)) {
        report_failure(&failure);
        return 1;
    }
    const NpyHeader header = {
        NPY_FLOAT, sizeof(double), .rank = 4,
        .shape = {image.frames, image.shape[Z], image.shape[Y], image.shape[X]}};
    npy_header_write(stdout, &header);
    for (uint64_t i = 0; i < npy_count(&header); i++) {
        double value = image_sample(&image, i) * image.slope + image.intercept;
        fwrite(&value, sizeof value, 1, stdout);
    }
    fprintf(stderr, "%g %g %g\n", image.spacing[X], image.spacing[Y], image.spacing[Z]);
    image_free(&image);
    return 0;
}

/* NIfTI-1 and NIfTI-2 in one file, gzipped or not. libnifti reads the header. Its own loader is not
 * used: it turns NaNs into zeros, and takes NAME.nii's voxels when asked for NAME.nii.gz. */
#include <byteswap.h>
#include <errno.h>
#include <math.h>
#include <nifti2_io.h>
#include <zlib.h>

#include "readers.h"

static bool read_exactly(gzFile file, void *to, size_t bytes, Failure *failure) {
    return gzfread(to, 1, bytes, file) == bytes ||
           FAIL(failure, "the file is truncated or damaged: it holds less than its header says");
}

static nifti_image *read_header(gzFile file) {
    union {
        nifti_1_header one;
        nifti_2_header two;
    } header = {0};
    size_t size = gzfread(&header, 1, sizeof header, file);
    nifti_set_debug_level(0);
    if (size >= sizeof header.one && memcmp(header.one.magic, "n+1", 4) == 0)
        return nifti_convert_n1hdr2nim(header.one, NULL);
    /* libnifti takes NIfTI-2's number of axes on trust. */
    uint64_t rank =
        NIFTI2_NEEDS_SWAP(header.two) ? bswap_64(header.two.dim[0]) : (uint64_t)header.two.dim[0];
    if (size >= sizeof header.two && memcmp(header.two.magic, "n+2", 4) == 0 && rank >= 1 &&
        rank <= 7)
        return nifti_convert_n2hdr2nim(header.two, NULL);
    return NULL;
}

static unisort_type type_of(int datatype) {
    static const struct {
        int datatype;
        unisort_type type;
    } types[] = {{DT_UINT8, UNISORT_U8},    {DT_UINT16, UNISORT_U16}, {DT_UINT32, UNISORT_U32},
                 {DT_UINT64, UNISORT_U64},  {DT_INT8, UNISORT_I8},    {DT_INT16, UNISORT_I16},
                 {DT_INT32, UNISORT_I32},   {DT_INT64, UNISORT_I64},  {DT_FLOAT32, UNISORT_F32},
                 {DT_FLOAT64, UNISORT_F64}, {DT_RGB24, UNISORT_U8},   {DT_RGBA32, UNISORT_U8}};
    for (size_t i = 0; i < sizeof types / sizeof *types; i++) {
        if (types[i].datatype == datatype)
            return types[i].type;
    }
    return 0;
}

static bool describe(const nifti_image *header, uint64_t held, double ratio, Image *image,
                     Failure *failure) {
    image->type = type_of(header->datatype);
    if (!image->type)
        return FAIL(failure, "voxels of type %s are not supported; save them as real numbers",
                    nifti_datatype_string(header->datatype));
    double promised = header->nbyper;
    for (int axis = 0; axis < header->ndim; axis++) {
        int64_t length = header->dim[axis + 1];
        promised *= (double)length;
        *(axis < AXES ? &image->shape[axis] : &image->frames) *= (uint64_t)length;
        if (axis < AXES && header->pixdim[axis + 1] != 0)
            image->spacing[axis] = fabs(header->pixdim[axis + 1]);
    }
    if (header->scl_slope != 0) {
        image->slope = header->scl_slope;
        image->intercept = header->scl_inter;
    }
    return check_promise(promised + (double)header->iname_offset, held, ratio, failure);
}

static bool read_voxels(gzFile file, const nifti_image *header, Image *image, Failure *failure) {
    uint64_t count = image_count(image) * image->frames;
    unsigned channels = header->nbyper / unisort_type_size(image->type);
    void *voxels = channels > 1 ? calloc(count, channels) : image->samples;
    if (!voxels)
        return FAIL(failure, "not enough memory for the volume's colours");
    gzseek(file, header->iname_offset, SEEK_SET);
    bool done = read_exactly(file, voxels, count * header->nbyper, failure);
    if (done && header->swapsize > 1 && header->byteorder != nifti_short_order())
        nifti_swap_Nbytes((int64_t)count, header->swapsize, voxels);
    if (channels > 1) {
        flatten_pixels(&(Pixels){voxels, count, channels, .full = UINT8_MAX}, image, 0);
        free(voxels);
    }
    return done;
}

/* gzip's checksum comes last, after whatever follows the voxels. */
static bool check_ending(gzFile file, Failure *failure) {
    int error = Z_OK;
    char rest[BUFSIZ];
    while (gzread(file, rest, sizeof rest) > 0)
        continue;
    gzerror(file, &error);
    return error == Z_OK || FAIL(failure, "the compressed data is truncated or damaged");
}

bool read_nifti(const char *path, Image *image, Failure *failure) {
    gzFile file = gzopen(path, "rb");
    if (!file)
        return FAIL(failure, "%s", strerror(errno));
    nifti_image *header = read_header(file);
    bool is_packed = !gzdirect(file);
    bool done = header != NULL;
    if (!done)
        failure_set(failure, is_packed ? "this gzip file holds no NIfTI volume; unpack it first"
                                       : "the NIfTI header is damaged");
    done = done &&
           describe(header, file_bytes(path), is_packed ? DEFLATE_RATIO : 1, image, failure) &&
           image_allocate(image, failure) && read_voxels(file, header, image, failure) &&
           (!is_packed || check_ending(file, failure));
    nifti_image_free(header);
    gzclose(file);
    return done;
}

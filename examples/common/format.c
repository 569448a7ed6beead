#include "format.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

typedef struct Signature {
    size_t offset;
    const char *bytes;
    size_t size;
    FileFormat format;
    const char *name; /* of a format that is refused */
    const char *cure;
} Signature;

#define AT(offset, bytes) offset, bytes, sizeof(bytes) - 1

static const char as_png[] = "convert it to PNG, as with `magick IN OUT.png`";
static const char as_tiff[] = "open it in Fiji and save it as TIFF";
static const char as_npy[] = "load it in Python and write the array with numpy.save";
static const char as_text[] = "export the points as CSV or XYZ text, as with CloudCompare";

static const Signature signatures[] = {
    {AT(0, "\x93NUMPY"), .format = FORMAT_NPY},
    {AT(0, "\x89PNG"), .format = FORMAT_PNG},
    {AT(0, "II*\0"), .format = FORMAT_TIFF},
    {AT(0, "MM\0*"), .format = FORMAT_TIFF},
    {AT(0, "II+\0"), .format = FORMAT_TIFF},
    {AT(0, "MM\0+"), .format = FORMAT_TIFF},
    {AT(344, "n+1\0"), .format = FORMAT_NIFTI},
    {AT(4, "n+2\0"), .format = FORMAT_NIFTI},
    {AT(0, "\x1f\x8b"), .format = FORMAT_NIFTI}, /* gzip; the reader looks inside */

    {AT(0, "\xff\xd8\xff"), .name = "JPEG", as_png},
    {AT(0, "GIF8"), .name = "GIF", as_png},
    {AT(8, "WEBP"), .name = "WebP", as_png},
    {AT(0, "%PDF"), .name = "PDF", as_png},
    {AT(0, "P1\n"), .name = "PBM", as_png},
    {AT(0, "P4\n"), .name = "PBM", as_png},
    {AT(0, "P2\n"), .name = "PGM", as_png},
    {AT(0, "P5\n"), .name = "PGM", as_png},
    {AT(0, "P6\n"), .name = "PPM", as_png},
    {AT(128, "DICM"), .name = "DICOM", "convert the series to NIfTI with dcm2niix"},
    {AT(0, "\x5c\1\0\0"), .name = "Analyze or two-file NIfTI", "save it as one .nii file"},
    {AT(0, "\0\0\1\x5c"), .name = "Analyze or two-file NIfTI", "save it as one .nii file"},
    {AT(0, "NRRD"), .name = "NRRD", as_tiff},
    {AT(0, "ObjectType"), .name = "MetaImage", as_tiff},
    {AT(0, "ZISRAW"), .name = "CZI", as_tiff},
    {AT(0, "MATLAB"), .name = "MATLAB", "write the array with imwrite, niftiwrite or writematrix"},
    {AT(0, "\x89HDF"), .name = "HDF5", as_npy},
    {AT(0, "PK\3\4"), .name = "zip, .npz or .xlsx", "unzip it, or save the sheet as CSV"},
    {AT(0, "LASF"), .name = "LAS or LAZ", as_text},
    {AT(0, "ply\n"), .name = "PLY", as_text},
    {AT(0, "ply\r"), .name = "PLY", as_text},
    {AT(0, "# .PCD"), .name = "PCD", as_text},
};

/* BMP's two letters could begin a text, but the zeros after them could not. */
static const Signature bmp = {AT(0, "BM"), .name = "BMP", as_png};
static const Signature bmp_reserved = {AT(6, "\0\0\0\0"), .format = FORMAT_UNKNOWN};

static bool matches(const Signature *signature, const char *start, size_t size) {
    return signature->offset + signature->size <= size &&
           memcmp(start + signature->offset, signature->bytes, signature->size) == 0;
}

static const Signature *find_signature(const char *start, size_t size) {
    for (size_t i = 0; i < sizeof signatures / sizeof *signatures; i++) {
        if (matches(&signatures[i], start, size))
            return &signatures[i];
    }
    return matches(&bmp, start, size) && matches(&bmp_reserved, start, size) ? &bmp : NULL;
}

bool format_of(const char *path, FileFormat *format, Failure *failure) {
    *format = FORMAT_STREAM;
    struct stat status;
    if (strcmp(path, "-") == 0 || (stat(path, &status) == 0 && S_ISFIFO(status.st_mode)))
        return true;

    FILE *file = fopen(path, "rb");
    if (!file)
        return FAIL(failure, "%s", strerror(errno));
    char start[352];
    size_t size = fread(start, 1, sizeof start, file);
    int error = ferror(file) ? errno : 0;
    fclose(file);
    if (size == 0)
        return FAIL(failure, "%s", error ? strerror(error) : "the file is empty");

    const Signature *signature = find_signature(start, size);
    *format = signature ? signature->format : FORMAT_UNKNOWN;
    return !signature || !signature->name ||
           FAIL(failure, "%s files are not read; %s", signature->name, signature->cure);
}

"""The examples' image readers, against pypng, tifffile and nibabel."""

import gzip
import io
import os
import struct
import subprocess
import zlib

import numpy as np
import pytest

nibabel = pytest.importorskip("nibabel")
png = pytest.importorskip("png")
tifffile = pytest.importorskip("tifffile")

VALUES = np.random.default_rng(0).integers(0, 120, (2, 3, 5, 37, 41))


def dump(path):
    done = subprocess.run(
        [os.environ["UNISORT_DUMP_IMAGE"], path], capture_output=True, check=False
    )
    if b"and build again" in done.stderr:
        pytest.skip(done.stderr.decode())
    return done


def read(path):
    done = dump(path)
    assert done.returncode == 0, done.stderr
    return np.load(io.BytesIO(done.stdout))


def spacing(path):
    return list(map(float, dump(path).stderr.split()))


def refusal(path):
    done = dump(path)
    assert done.returncode == 1
    return done.stderr.decode()


def same(path, expected):
    np.testing.assert_array_equal(read(path).squeeze(), np.squeeze(expected))


def luma(colours):
    return colours @ [299, 587, 114] / 1000


def test_all_of_pngsuite(data):
    paths = sorted((data / "pngsuite").glob("*.png"))
    assert len(paths) == 161
    for path in paths:
        reader = png.Reader(bytes=path.read_bytes())
        reader.preamble()
        reader.sbit = None  # the stored samples are wanted, not their significant bits
        width, height, rows, info = reader.asRGBA()
        full = 65535 if info["bitdepth"] == 16 else 255
        pixels = np.array(list(rows), float).reshape(height, width, 4)
        pixels *= full / (2 ** info["bitdepth"] - 1)
        grey, opacity = luma(pixels[..., :3]), pixels[..., 3] / full
        ground = full * np.any((opacity > 0.5) & (grey < full / 2))
        expected = grey * opacity + ground * (1 - opacity)
        assert abs(read(path)[0, 0] - expected).max() <= 0.5 + 1e-6, path.name


@pytest.mark.parametrize("ink", [0, 255])
def test_a_shape_on_a_transparent_ground_stays_visible(tmp_path, ink):
    shape = VALUES[0, 0, 0] > 60
    pixels = np.stack([np.full(shape.shape, ink), 255 * shape], -1).reshape(len(shape), -1)
    png.from_array(pixels.tolist(), "LA").save(tmp_path / "in.png")
    same(tmp_path / "in.png", np.where(shape, ink, 255 - ink))


@pytest.mark.parametrize("name", ["?", "u1", "i1", "u2", "i2", "u4", "i8", "f2", "f4", "f8"])
def test_tiff_samples(tmp_path, name):
    volume = (VALUES[0, 0] - 60 * (name[0] in "if")).astype(name)
    for layout in [
        {},
        {"byteorder": ">", "rowsperstrip": 5},
        {"tile": (16, 32), "bigtiff": True},
        {"compression": "zlib"},
    ]:
        tifffile.imwrite(tmp_path / "in.tif", volume, photometric="minisblack", **layout)
        same(tmp_path / "in.tif", volume)


def test_tiff_colours(tmp_path):
    path, colours = tmp_path / "in.tif", np.moveaxis(VALUES[0, :, 0], 0, -1).astype("u2") * 500
    expected = np.floor(luma(colours) + 0.5)
    tifffile.imwrite(path, colours, photometric="rgb")
    same(path, expected)
    tifffile.imwrite(path, np.moveaxis(colours, -1, 0), photometric="rgb", planarconfig="separate")
    same(path, expected)

    indices, palette = VALUES[0, 0, 0].astype("u1"), np.tile(257 * np.arange(255, -1, -1), (3, 1))
    tifffile.imwrite(path, indices, colormap=palette.astype("u2"))
    same(path, 255 - indices)
    tifffile.imwrite(path, indices, colormap=palette.astype("u2"), imagej=True)
    same(path, indices)


def test_tiff_hyperstacks(tmp_path):
    path, stack = tmp_path / "in.tif", VALUES.astype("u2")
    frames = stack.reshape(6, 5, 37, 41)
    imagej = {"axes": "TZCYX", "spacing": 2.5, "unit": "um"}
    for truncate in (False, True):  # the second has one page, as ImageJ's large files do
        tifffile.imwrite(
            path,
            stack.swapaxes(1, 2),
            imagej=True,
            byteorder=">",
            truncate=truncate,
            resolution=(2, 4),
            metadata=imagej,
        )
        same(path, frames)
        assert spacing(path) == [0.5, 0.25, 2.5]
    path.write_bytes(path.read_bytes()[:-10])
    assert "truncated" in refusal(path)

    ome = {"axes": "TZCYX", "PhysicalSizeX": 0.2, "PhysicalSizeZ": 600, "PhysicalSizeZUnit": "nm"}
    tifffile.imwrite(path, stack.swapaxes(1, 2), ome=True, photometric="minisblack", metadata=ome)
    same(path, frames)
    assert spacing(path) == [0.2, 0.2, 0.6]
    tifffile.imwrite(path, stack, photometric="minisblack")
    same(path, frames)


def test_tiff_planes_are_never_dropped(tmp_path):
    path, volume = tmp_path / "in.tif", VALUES[0, 0].astype("u1")
    tifffile.imwrite(path, volume[0], description="ImageJ=1.53\nimages=3\n", metadata=None)
    assert "truncated" in refusal(path)
    tifffile.imwrite(path, volume, truncate=True)
    assert "announces" in refusal(path)

    with tifffile.TiffWriter(path) as writer:
        for plane in volume:
            writer.write(plane, metadata=None)
        writer.write(volume[0, ::2, ::2], subfiletype=1, metadata=None)
    same(path, volume)
    whole = path.read_bytes()
    for cut in range(100, len(whole) - 1000, 397):
        path.write_bytes(whole[:cut])
        refusal(path)
    path.write_bytes(whole)
    tifffile.imwrite(path, volume[0, :9], append="force")
    assert "page 6 differs" in refusal(path)


@pytest.mark.parametrize("kind", [nibabel.Nifti1Image, nibabel.Nifti2Image])
def test_nifti(tmp_path, kind):
    volume = np.where(VALUES[0] == 7, np.nan, VALUES[0]).astype("f4")
    for order, name in [("<", "in.nii"), (">", "in.nii.gz")]:
        volume += 1  # so that the two files differ
        header = kind.header_class(endianness=order)
        nibabel.save(kind(volume.T, np.diag([1, 2, -3, 1]), header), tmp_path / name)
        same(tmp_path / name, volume)
        assert spacing(tmp_path / name) == [1, 2, 3]
    (tmp_path / name).write_bytes((tmp_path / name).read_bytes()[:-30])
    assert "truncated" in refusal(tmp_path / name)


def test_nifti_with_too_many_axes(tmp_path):
    contents = bytearray(nibabel.Nifti2Image(np.ones((2, 2, 2)), np.eye(4)).to_bytes())
    contents[17] = 100
    (tmp_path / "in.nii").write_bytes(contents)
    assert "damaged" in refusal(tmp_path / "in.nii")


def test_npy(tmp_path):
    for array in [VALUES[0, 0].T, VALUES[0, 0, :1, :, None], VALUES[0].astype(">f2")]:
        np.save(tmp_path / "in.npy", array)
        same(tmp_path / "in.npy", array)
    np.save(tmp_path / "in.npy", np.zeros((4, 0)))
    assert "no pixels" in refusal(tmp_path / "in.npy")


def test_real_files(data):
    for path in data.glob("*/*.tif*"):
        same(path, tifffile.imread(path))
    for path in data.glob("*/*.nii*"):
        np.testing.assert_allclose(read(path).squeeze(), nibabel.load(path).get_fdata().T, 1e-12)


def png_chunk(name, body):
    return struct.pack(">I", len(body)) + name + body + struct.pack(">I", zlib.crc32(name + body))


def png_file(side, *chunks):
    header = png_chunk(b"IHDR", struct.pack(">IIBBBBB", side, side, 8, 0, 0, 0, 0))
    ending = png_chunk(b"IDAT", zlib.compress(bytes(6))) + png_chunk(b"IEND", b"")
    return b"\x89PNG\r\n\x1a\n" + header + b"".join(chunks) + ending


def test_headers_that_promise_too_much(tmp_path):
    header = nibabel.Nifti1Header()
    header.set_data_shape((30000, 30000, 30000))
    header["vox_offset"] = 352
    nifti = header.binaryblock + bytes(1000)
    npy = io.BytesIO()
    np.lib.format.write_array_header_1_0(
        npy, {"descr": "u1", "fortran_order": False, "shape": (10**6, 10**6)}
    )
    files = [png_file(10**6), nifti, gzip.compress(nifti), npy.getvalue()]
    for compression in (None, "zlib"):
        tifffile.imwrite(
            tmp_path / "in.tif", VALUES[0, 0, 0], compression=compression, metadata=None
        )
        with tifffile.TiffFile(tmp_path / "in.tif", mode="r+") as tiff:
            tiff.pages[0].tags["ImageWidth"].overwrite(2**30)
        files.append((tmp_path / "in.tif").read_bytes())
    for contents in files:
        (tmp_path / "in").write_bytes(contents)
        assert "promises" in refusal(tmp_path / "in")


@pytest.mark.parametrize(
    ("contents", "cause"),
    [
        (b"\xff\xd8\xff\xe0", "JPEG files are not read; convert"),
        (b"BM\1\2\3\4\0\0\0\0", "BMP"),
        (bytes(128) + b"DICM", "dcm2niix"),
        (b"MATLAB 5.0 MAT-file", "MATLAB"),
        (gzip.compress(b"1,2\n"), "no NIfTI"),
        (b"BMI,age\n", "not a PNG"),
        (b"", "empty"),
        (png_file(2)[:-20], "truncated"),
        (png_file(2, png_chunk(b"acTL", bytes(8))), "animated"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_other_files_are_refused_by_name(tmp_path, contents, cause):
    (tmp_path / "in.png").write_bytes(contents)
    assert cause in refusal(tmp_path / "in.png")

# shellcheck shell=bash
# Set-up shared by the scripts and .ci/run, which source it from the project's root.

# Tools that the system lacks, or has only in an old version, go in here.
PATH=$PWD/.venv/bin:$PATH
missing=()

# need PACKAGE PROBE...: notes the Debian package as missing unless the probe succeeds.
need() {
    local package=$1
    shift
    "$@" &>/dev/null || missing+=("$package")
}

has_header() {
    cc -E -x "${2:-c}" -include "$1" /dev/null
}

install_missing() {
    ((${#missing[@]})) || return 0
    echo "These packages are missing: ${missing[*]}"
    local as_root=(env DEBIAN_FRONTEND=noninteractive)
    ((EUID == 0)) || as_root=(sudo "${as_root[@]}")
    if ! command -v apt-get >/dev/null || ! command -v "${as_root[0]}" >/dev/null; then
        echo "Install them, or your system's equivalents, as root, and run this again." >&2
        exit 1
    fi
    echo "Installing them with apt-get."
    # One unreachable source makes the update fail, yet the others may hold all that is needed.
    "${as_root[@]}" apt-get update -qq || true
    "${as_root[@]}" apt-get install -qq --yes --no-install-recommends "${missing[@]}" >/dev/null
    missing=()
}

# install_python_tools REQUIREMENT...
install_python_tools() {
    need python3-venv python3 -c 'import ensurepip'
    install_missing
    echo "Installing $* in .venv with pip."
    [[ -x .venv/bin/pip ]] || python3 -m venv --system-site-packages .venv
    .venv/bin/pip install --quiet --disable-pip-version-check "$@"
    hash -r
}

# Installs what the build needs, along with whatever else has been noted as missing.
install_build_tools() {
    need gcc command -v cc
    need libc6-dev has_header stdio.h
    need meson command -v meson
    need ninja-build command -v ninja
    need pkg-config command -v pkg-config
    need ocl-icd-opencl-dev pkg-config --exists OpenCL
    need pocl-opencl-icd test -f /etc/OpenCL/vendors/pocl.icd
    if builds_for_cuda; then
        need g++ command -v g++
    fi
    install_missing
    [[ $(meson --version) != 0.* ]] || install_python_tools 'meson>=1.0'
}

builds_for_cuda() {
    { command -v nvcc || [[ -x /usr/local/cuda/bin/nvcc ]]; } >/dev/null && nvidia-smi -L &>/dev/null
}

# configure FOLDER [MESON OPTION...]: a build for this machine's GPU alone, which is far quicker to
# make than one for every chip. A folder that is already configured keeps its options.
configure() {
    local folder=$1 cuda=(-Dcuda=disabled)
    shift
    [[ ! -f $folder/build.ninja ]] || return 0
    if [[ $* == *-Dcuda=* ]]; then
        cuda=()
    elif builds_for_cuda; then
        cuda=(-Dnvcc_archs=native)
    fi
    meson setup "$folder" "${cuda[@]}" -Dopencl=enabled "$@"
}

need_example_libraries() {
    need libpng-dev pkg-config --exists libpng
    need libtiff-dev pkg-config --exists libtiff-4
    need libnifti2-dev has_header nifti/nifti2.h
    need libcsv-dev has_header csv.h
    need libjson-c-dev pkg-config --exists json-c
}

has_python_headers() {
    test -f "$(python3 -c 'import sysconfig; print(sysconfig.get_path("include"))')/Python.h"
}

install_test_tools() {
    need libcmocka-dev pkg-config --exists cmocka
    need oclgrind command -v oclgrind
    need g++ command -v g++
    need cmake command -v cmake
    need git command -v git
    need libopenmpi-dev pkg-config --exists ompi-c
    need openmpi-bin command -v mpirun
    need python3-dev has_python_headers
    need_example_libraries
    install_build_tools
    python3 -c 'import hypothesis, nibabel, numpy.exceptions, pip, png, pytest, tifffile' &>/dev/null ||
        install_python_tools hypothesis nibabel 'numpy>=1.25' pypng pytest tifffile
}

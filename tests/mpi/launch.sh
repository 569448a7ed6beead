#!/usr/bin/env bash
# Usage: launch.sh RANKS PROGRAM [ARGUMENT...]
#
# Open MPI's mpirun on this host alone: over shared memory and loopback, with more ranks than cores
# if need be, and as root too.
set -euo pipefail

if [[ $(mpirun --version 2>/dev/null) != *'Open MPI'* ]]; then
    echo "these tests need Open MPI's mpirun"
    exit 77
fi

export OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1
export OMPI_MCA_plm=isolated OMPI_MCA_pml=ob1 OMPI_MCA_btl=${OMPI_MCA_btl:-self,vader}
export OMPI_MCA_btl_tcp_if_include=lo OMPI_MCA_oob_tcp_if_include=lo PMIX_MCA_ptl_tcp_if_include=lo
# Containers often forbid one process to read another's memory.
export OMPI_MCA_btl_vader_single_copy_mechanism=${OMPI_MCA_btl_vader_single_copy_mechanism:-none}
export OMPI_MCA_mpi_yield_when_idle=1 OMPI_MCA_odls_base_sigkill_timeout=0
export HWLOC_COMPONENTS=-gl,-opencl,-nvml,-cuda
# Open MPI leaks from modules that it has unloaded, which no suppression can name.
export ASAN_OPTIONS=${ASAN_OPTIONS:-}:detect_leaks=0

# Jobs that start at the same moment race to make a common folder.
OMPI_MCA_orte_tmpdir_base=$(mktemp -d)
export OMPI_MCA_orte_tmpdir_base
trap 'rm -rf "$OMPI_MCA_orte_tmpdir_base"' EXIT
mpirun --quiet --oversubscribe --bind-to none -n "$@"

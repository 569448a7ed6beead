if not have_mpi
  subdir_done()
endif

mpi_sort_command = executable('unisort-mpi-sort', 'files.c', 'main.c', '../../cli/output.c',
  dependencies: [unisort_mpi_dep, npy_dep],
  kwargs: installed_example,
)

if not have_mpi
  subdir_done()
endif

launch = find_program('launch.sh')

# These link the library's objects, so that spies.c can stand between it and what it calls.
spied_on = ['calloc', 'free', 'malloc', 'posix_memalign', 'MPI_Isend']
spied_on += ['unisort_device_count', 'unisort_device_get', 'unisort_run_host']
mpi_test = executable('test_mpi',
  'failures.c', 'main.c', 'placement.c', 'results.c', 'spies.c', 'spread.c',
  '../support/basics.c', '../support/reference.c',
  include_directories: [support_include, internal_include],
  link_with: mpi_internal,
  link_args: '-Wl,--wrap=' + ',--wrap='.join(spied_on),
  dependencies: [unisort_shared_dep, mpi, cmocka, libm],
)
test('mpi library', launch, args: ['4', mpi_test], timeout: limit)
# The full size sends more than 2^31 bytes each way, and takes about 20 GB: `test_mpi 28`.
test('mpi library over TCP', launch,
  args: ['2', mpi_test, '20'],
  env: {'OMPI_MCA_btl': 'self,tcp'},
  timeout: limit,
)

test('mpi example', runner,
  args: [runner_args, files('test_example.py')],
  env: {'UNISORT_EXAMPLE': mpi_sort_command.full_path()},
  depends: mpi_sort_command,
  timeout: limit,
)

if get_option('b_sanitize') == 'none'
  test('mpi installed', runner,
    args: [runner_args, files('test_installed_mpi.py')],
    env: {'UNISORT_BUILD': meson.project_build_root()},
    suite: 'slow',
    timeout: limit,
  )
endif

mpi = dependency('mpi', language: 'c', required: get_option('mpi'))
have_mpi = mpi.found()
summary('MPI', have_mpi, section: 'Optional libraries', bool_yn: true)
if not have_mpi
  subdir_done()
endif

# libunisort hides its checks and its order of keys, so they are compiled in again. The copy of
# error.c keeps this library's message, under a name of its own.
mpi_core = static_library('unisort_mpi_core',
  '../core/descriptor.c',
  '../core/error.c',
  '../core/host_code.c',
  '../core/job.c',
  '../core/operands.c',
  '../core/sorted_runs.c',
  '../core/types.c',
  include_directories: [public_include, internal_include],
  c_args: '-Dunisort_last_error=unisort_mpi_last_error',
  override_options: 'c_std=c11',
  pic: true,
)

# Tests link this one, to reach the internal functions.
mpi_internal = static_library('unisort_mpi_internal',
  'exchange.c', 'placement.c', 'request.c', 'sort.c', 'team.c',
  include_directories: [public_include, internal_include],
  dependencies: mpi,
  link_whole: mpi_core,
  override_options: 'c_std=c11',
  pic: true,
)

libmpi_sort = shared_library('unisort-mpi',
  link_whole: mpi_internal,
  link_with: libshared,
  link_args: '-Wl,--version-script=' + meson.current_source_dir() / 'exports.map',
  link_depends: 'exports.map',
  dependencies: mpi,
  version: meson.project_version(),
  install: true,
  install_rpath: '$ORIGIN',
)

unisort_mpi_dep = declare_dependency(link_with: libmpi_sort, dependencies: [unisort_shared_dep, mpi])
meson.override_dependency('unisort-mpi', unisort_mpi_dep)
install_headers('../../include/unisort/mpi.h', subdir: 'unisort')
import('pkgconfig').generate(libmpi_sort,
  description: 'Sorts arrays that are spread over MPI ranks with unisort',
  libraries: [libshared, mpi],
)

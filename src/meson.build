internal_include = include_directories('.')
source_root = meson.current_source_dir()
embed = [python, files('embed.py')]

sources = files(
  'core/buffer.c',
  'core/context.c',
  'core/describe.c',
  'core/descriptor.c',
  'core/devices.c',
  'core/error.c',
  'core/fork_guard.c',
  'core/host.c',
  'core/job.c',
  'core/kit.c',
  'core/operands.c',
  'core/plan.c',
  'core/planner.c',
  'core/program.c',
  'core/transfer.c',
  'core/types.c',
  'core/version.c',
)

# The GPU solvers and their parts.
sources += files(
  'core/gpu_launch.c',
  'core/gpu_levels.c',
  'core/gpu_on_chip.c',
  'core/gpu_sizes.c',
  'core/solver_gpu_digits.c',
  'core/solver_gpu_gather.c',
  'core/solver_gpu_pieces.c',
  'core/solver_gpu_rows.c',
  'core/solver_gpu_segments.c',
)

# The CPU solvers and their parts.
sources += files(
  'core/cpu_workspace.c',
  'core/solver_cpu.c',
)

backend_defines = []
backend_args = []
subdir('kernels')
subdir('backend_opencl/cpu')

# Each of these families of solvers adds its sources and programs.
subdir('core/odd_even')
subdir('core/quicksort')
subdir('core/runs')
subdir('core/top_k')

subdir('backend_cuda')
subdir('backend_opencl')

system_deps = [dependency('threads'), dependency('dl'), cc.find_library('m', required: false)]

libunisort = both_libraries('unisort', sources,
  include_directories: [public_include, internal_include],
  c_args: [
    '-DUNISORT_VERSION="@0@"'.format(meson.project_version()),
    backend_defines,
    backend_args,
  ],
  # Drivers keep threads and callbacks that point into the library, so it is never unloaded.
  link_args: cc.get_supported_link_arguments('-Wl,-z,nodelete'),
  dependencies: system_deps,
  gnu_symbol_visibility: 'hidden',
  version: meson.project_version(),
  install: true,
)

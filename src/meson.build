internal_include = include_directories('.')
source_root = meson.current_source_dir()
embed = [python, files('embed.py')]

sources = files(
  'core/buffer.c',
  'core/call.c',
  'core/choice.c',
  'core/context.c',
  'core/describe.c',
  'core/descriptor.c',
  'core/devices.c',
  'core/error.c',
  'core/fork_guard.c',
  'core/host.c',
  'core/host_code.c',
  'core/job.c',
  'core/kit.c',
  'core/memory_limit.c',
  'core/operands.c',
  'core/plan.c',
  'core/planner.c',
  'core/program.c',
  'core/shared_contexts.c',
  'core/sorted_runs.c',
  'core/threads.c',
  'core/transfer.c',
  'core/types.c',
  'core/version.c',
  'core/whole.c',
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
  'core/cpu_params.c',
  'core/cpu_pool.c',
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

subdir('core/beyond')

subdir('backend_cuda')
subdir('backend_opencl')
subdir('backend_direct')

wants_backend = get_option('cuda').allowed() or get_option('opencl').allowed()
assert(have_cuda or have_opencl or not wants_backend,
  'There is no backend to build; install the OpenCL headers (Debian: ocl-icd-opencl-dev) or nvcc')

system_deps = [dependency('threads'), dependency('dl'), cc.find_library('m', required: false)]

# Tests link this one, to reach the internal functions.
libinternal = static_library('unisort_internal', sources,
  include_directories: [public_include, internal_include],
  c_args: [
    '-DUNISORT_VERSION="@0@"'.format(meson.project_version()),
    backend_defines,
    backend_args,
    cc.get_supported_arguments('-fno-lto'), # objcopy, below, needs machine code
  ],
  dependencies: system_deps,
  gnu_symbol_visibility: 'hidden',
  override_options: 'c_std=c11', # also as a subproject
  pic: true,
)

# Drivers keep threads and callbacks that point into the library, so it is never unloaded.
never_unload = cc.get_supported_link_arguments('-Wl,-z,nodelete')

libshared = shared_library('unisort',
  link_whole: libinternal,
  link_args: never_unload,
  dependencies: system_deps,
  version: meson.project_version(),
  install: not is_wheel,
)

# Hidden symbols of an archive can still clash with a program's. Once its objects are joined into
# one, they can be made local.
joined = custom_target('joined',
  input: libinternal,
  output: 'joined.o',
  command: [cc.cmd_array(), '-r', '-nostdlib', '-Wl,--whole-archive', '@INPUT@', '-o', '@OUTPUT@'],
)
sealed = custom_target('sealed',
  input: joined,
  output: 'unisort.o',
  command: [find_program('objcopy'), '--localize-hidden', '@INPUT@', '@OUTPUT@'],
)
libstatic = static_library('unisort', sealed,
  dependencies: system_deps,
  pic: true,
  install: not is_wheel,
)

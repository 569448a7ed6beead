# The first two set up the pytest runners that later ones use.
subdir('cli')
subdir('kpaths')
subdir('boxcount')
subdir('mutualinfo')
subdir('package')
subdir('readme')
subdir('fuzz')

cmocka = dependency('cmocka', required: get_option('tests'))
if not cmocka.found()
  subdir_done()
endif

support_deps = [unisort_internal_dep, cmocka]
support_include = include_directories('.', '../bench')
support_dep = declare_dependency(
  include_directories: support_include,
  dependencies: support_deps,
  link_with: static_library('support',
    'support/basics.c',
    'support/fixture.c',
    'support/profiles.c',
    'support/reference.c',
    'support/requests.c',
    'support/trial.c',
    'support/trial_check.c',
    'support/trial_run.c',
    include_directories: support_include,
    dependencies: support_deps,
  ),
)

conformance = executable('test_conformance',
  'conformance/check.c',
  'conformance/chunks.c',
  'conformance/draw.c',
  'conformance/families.c',
  'conformance/features.c',
  'conformance/known_faults.c',
  'conformance/lengths.c',
  'conformance/main.c',
  'conformance/methods.c',
  'conformance/runs.c',
  'conformance/top_k.c',
  dependencies: support_dep,
)

# PoCL would otherwise compile each GPU kernel again for every group size.
any_group_size = {'POCL_WORK_GROUP_SPECIALIZATION': '0'}
# Several times what the longest test takes on two cores, with no kernel compiled yet.
limit = 1800

all_widths = '1:0,1:4,1:8,2:0,2:4,2:8,4:0,4:4,4:8,8:0,8:4,8:8'
algorithms = 'quicksort,odd_even'
operations = 'top_k,runs'

# Compiling kernels takes most of the time. So profiles that need the same kernels share a run, the
# families share out the widths, and the sorts that other families call are compiled first.
foreach run : [
  # What, families, profiles, widths, effort, priority
  ['sorts', 'sort', 'native', all_widths, 'quick', 2],
  ['GPU sorts on a CPU', 'sort', 'tiny-gpu,starved,small-gpu', all_widths, 'quick', 3],
  ['64-bit positions', 'sort', 'wide-gpu', '4:0,4:8', 'quick', 1],
  ['small CPUs', 'sort', 'tiny-cpu,starved-cpu,cpu-16', all_widths, 'quick', 2],
  ['small CPUs with 64-byte vectors', 'sort', 'tiny-cpu-64', '4:4,8:0', 'quick', 1],
  ['CPUs that borrow their output', 'sort', 'huge-cpu,lone-huge-cpu', '4:0,4:4,8:4', 'light', 1],
  ['starved CPUs that borrow their output', 'sort', 'starved-huge-cpu', '1:4,2:8,8:0', 'light', 1],
  ['32-byte vectors', 'sort', 'cpu-32', '1:0,2:0,4:0,4:8,8:0', 'quick', 1],
  ['top-k and runs', operations, 'native', all_widths, 'quick', 0],
  ['top-k and runs on small CPUs', operations, 'tiny-cpu', '2:0,4:0,4:4,8:4', 'light', 0],
  ['top-k and runs that borrow their output', operations, 'huge-cpu', '4:4', 'light', 0],
  ['top-k and runs on 32-byte vectors', operations, 'cpu-32', '4:0,8:4', 'light', 0],
  ['GPU top-k on a CPU', 'top_k', 'tiny-gpu', '4:4', 'quick', 0],
  ['GPU runs on a CPU', 'runs', 'tiny-gpu', '4:0,4:4', 'light', 0],
  ['GPU top-k and runs on a CPU', operations, 'small-gpu', '1:0,8:4', 'tiny', 0],
  ['algorithms', algorithms, 'native', '1:0,2:4,4:0,4:4,8:0,8:8', 'quick', 0],
  ['algorithms on small CPUs', algorithms, 'tiny-cpu', '4:0,8:8', 'light', 0],
  ['algorithms on 32-byte vectors', algorithms, 'cpu-32', '4:8,8:0', 'light', 0],
  ['GPU algorithms on a CPU', algorithms, 'tiny-gpu', '4:0,8:8', 'light', 0],
  ['more with 64-bit positions', 'runs,quicksort', 'wide-gpu', '4:0', 'tiny', 0],
]
  test('conformance of ' + run[0], conformance,
    args: ['--family', run[1], '--profile', run[2], '--widths', run[3], '--effort', run[4]] +
    (run[2] == 'native' ? [] : ['--device', 'cpu']),
    env: run[2].contains('gpu') ? any_group_size : {},
    suite: 'slow',
    timeout: limit,
    priority: run[5],
  )
endforeach
test('conformance of other NVIDIA chips', conformance,
  args: ['--profile', 'sm_75,sm_86,tiny-lanes,starved-lanes'],
  suite: 'slow',
  timeout: limit,
)
# For builds that leave out the slow suite, as those with sanitizers do.
test('conformance of one width', conformance,
  args: ['--family', 'sort', '--device', 'cpu', '--profile', 'native,small-gpu', '--widths', '4:4'],
  env: any_group_size,
  timeout: limit,
)
test('conformance of one width in the other families', conformance,
  args: ['--family', operations + ',' + algorithms, '--device', 'cpu', '--widths', '4:4', '--effort', 'light'],
  timeout: limit,
)

# Oclgrind sorts a few thousand keys a second, so the runs share out the widths.
under_oclgrind = find_program('under_oclgrind.sh')
# It lacks some of the intrinsics that LLVM makes of the CPU kernels when it inlines them.
not_inlined = {'OCLGRIND_BUILD_OPTIONS': '-cl-opt-disable -Dalways_inline=unused'}
foreach run : [
  # Families, profile, widths
  ['sort', 'tiny-gpu', '1:0,2:4,4:0,4:4,8:8'],
  ['sort', 'starved', '4:8,8:0'],
  ['sort', 'wide-gpu', '4:0'],
  ['sort', 'tiny-cpu', '1:0,4:0,4:4,8:8'],
  ['sort', 'starved-cpu', '2:0,2:4,8:0'],
  ['sort', 'starved-huge-cpu', '4:4,8:0'],
  ['top_k', 'tiny-gpu', '4:4'],
  ['runs', 'tiny-gpu', '4:0,4:4'],
  [algorithms, 'tiny-gpu', '4:4'],
  [operations, 'tiny-cpu', '4:4'],
  [algorithms, 'tiny-cpu', '4:4'],
]
  test('oclgrind on @0@ as @1@'.format(run[0], run[1]), under_oclgrind,
    args: [conformance, '--effort', 'tiny', '--family', run[0], '--profile', run[1], '--widths', run[2]],
    env: run[1].endswith('cpu') ? not_inlined : {},
    suite: 'slow',
    timeout: limit,
  )
endforeach

foreach name : ['planner', 'process', 'threads', 'validation']
  test(name, executable('test_' + name, name + '.c', dependencies: support_dep), timeout: limit)
endforeach

foreach name : ['faults', 'memory']
  program = executable('test_' + name, name + '.c', 'support/faulty.c',
    dependencies: support_dep,
    link_args: '-Wl,--wrap=malloc,--wrap=calloc,--wrap=realloc',
  )
  test(name, program, env: any_group_size, timeout: limit)
endforeach

# The full size takes about 45 GB: `test_huge cuda 32`.
huge = executable('test_huge', 'huge.c', dependencies: support_dep)
test('huge, scaled down', huge, args: ['auto', '22'], timeout: limit)

soak = executable('test_soak', 'soak.c', dependencies: support_dep)
test('soak', soak, args: ['auto', '3', 'narrow'], timeout: limit)

if have_cuda
  adopt_cuda = executable('test_adopt_cuda', 'adopt_cuda.c', dependencies: support_dep)
  test('adopt_cuda', adopt_cuda, timeout: limit)
endif

opencl = dependency('OpenCL', required: false)
if have_opencl and opencl.found()
  adopt_opencl = executable('test_adopt_opencl', 'adopt_opencl.c',
    dependencies: [support_dep, opencl],
  )
  test('adopt_opencl', adopt_opencl, timeout: limit)
endif

subdir('direct')
subdir('mpi')

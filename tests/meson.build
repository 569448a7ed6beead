# The first two set up the pytest runners that later ones use.
subdir('cli')
subdir('kpaths')
subdir('boxcount')
subdir('mutualinfo')
subdir('package')
subdir('readme')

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
    'support/trial.c',
    'support/trial_check.c',
    'support/trial_run.c',
    include_directories: support_include,
    dependencies: support_deps,
  ),
)

conformance = executable('test_conformance',
  'conformance/check.c',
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

# Profiles that need the same kernels share a run, so that each kernel is compiled once.
test('conformance', conformance, args: ['--family', 'sort'], suite: 'slow', timeout: limit, priority: 1)
test('conformance of GPU methods on a CPU', conformance,
  args: ['--family', 'sort', '--device', 'cpu', '--profile', 'tiny-gpu,starved,small-gpu'],
  env: any_group_size,
  suite: 'slow',
  timeout: limit,
  priority: 2,
)
test('conformance of 64-bit positions', conformance,
  args: ['--family', 'sort', '--device', 'cpu', '--profile', 'wide-gpu', '--widths', '4:0,4:8'],
  env: any_group_size,
  suite: 'slow',
  timeout: limit,
)
test('conformance of small CPUs', conformance,
  args: ['--family', 'sort', '--device', 'cpu', '--profile', 'tiny-cpu,starved-cpu,cpu-16'],
  suite: 'slow',
  timeout: limit,
  priority: 1,
)
test('conformance of 32-byte vectors', conformance,
  args: ['--family', 'sort', '--device', 'cpu', '--profile', 'cpu-32', '--widths', '1:0,2:0,4:0,4:8,8:0'],
  suite: 'slow',
  timeout: limit,
)
test('conformance of other NVIDIA chips', conformance,
  args: ['--family', 'sort', '--profile', 'sm_75,sm_86,tiny-lanes,starved-lanes'],
  suite: 'slow',
  timeout: limit,
)
# For builds that leave out the slow suite, as those with sanitizers do.
test('conformance of one width', conformance,
  args: ['--family', 'sort', '--device', 'cpu', '--profile', 'native,small-gpu', '--widths', '4:4'],
  env: any_group_size,
  timeout: limit,
)

# Oclgrind sorts a few thousand keys a second, so the profiles share out the widths.
under_oclgrind = find_program('under_oclgrind.sh')
foreach profile, widths : {
  'tiny-gpu': '1:0,2:4,4:0,4:4,8:8',
  'starved': '4:8,8:0',
  'wide-gpu': '4:0',
}
  test('oclgrind as ' + profile, under_oclgrind,
    args: [conformance, '--family', 'sort', '--effort', 'tiny', '--profile', profile, '--widths', widths],
    suite: 'slow',
    timeout: limit,
  )
endforeach

# Oclgrind lacks some of the intrinsics that LLVM makes of the CPU kernels when it inlines them.
foreach profile, widths : {'tiny-cpu': '1:0,4:0,4:4,8:8', 'starved-cpu': '2:0,2:4,8:0'}
  test('oclgrind as ' + profile, under_oclgrind,
    args: [conformance, '--family', 'sort', '--effort', 'tiny', '--profile', profile, '--widths', widths],
    env: {'OCLGRIND_BUILD_OPTIONS': '-cl-opt-disable -Dalways_inline=unused'},
    suite: 'slow',
    timeout: limit,
  )
endforeach

foreach name : ['planner', 'process', 'threads', 'validation']
  test(name, executable('test_' + name, name + '.c', dependencies: support_dep), timeout: limit)
endforeach

faults = executable('test_faults', 'faults.c', 'support/faulty.c',
  dependencies: support_dep,
  link_args: '-Wl,--wrap=malloc,--wrap=calloc,--wrap=realloc',
)
test('faults', faults, env: any_group_size, timeout: limit)

# The full size takes about 40 GB: `test_huge cuda 32`.
huge = executable('test_huge', 'huge.c', dependencies: support_dep)
test('huge, scaled down', huge, args: ['auto', '22'], timeout: limit)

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

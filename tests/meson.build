subdir('cli')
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
    include_directories: support_include,
    dependencies: support_deps,
  ),
)

conformance = executable('test_conformance',
  'conformance/check.c',
  'conformance/draw.c',
  'conformance/features.c',
  'conformance/known_faults.c',
  'conformance/lengths.c',
  'conformance/main.c',
  'conformance/methods.c',
  dependencies: support_dep,
)

foreach name : ['planner', 'validation', 'threads', 'process']
  test(name, executable('test_' + name, name + '.c', dependencies: support_dep), timeout: 600)
endforeach

test('faults',
  executable('test_faults', 'faults.c', 'support/faulty.c',
    dependencies: support_dep,
    link_args: '-Wl,--wrap=malloc,--wrap=calloc,--wrap=realloc',
  ),
  timeout: 600,
)
huge = executable('test_huge', 'huge.c', dependencies: support_dep)
if have_cuda
  test('adopt_cuda', executable('test_adopt_cuda', 'adopt_cuda.c', dependencies: support_dep))
endif
opencl = dependency('OpenCL', required: false)
if have_opencl and opencl.found()
  test('adopt_opencl', executable('test_adopt_opencl', 'adopt_opencl.c', dependencies: [support_dep, opencl]))
endif

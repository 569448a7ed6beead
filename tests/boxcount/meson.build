dump_image = executable('dump_image', 'dump_image.c', dependencies: common_dep)

boxcount_test = {
  'env': example_env + {
    'UNISORT_EXAMPLE': boxcount.full_path(),
    'UNISORT_DUMP_IMAGE': dump_image.full_path(),
  },
  'depends': [boxcount, dump_image, unisort_command],
  'timeout': 1800,
}
foreach name : ['counts', 'dimension', 'foreground', 'images', 'output', 'points']
  test('boxcount_' + name, runner,
    args: [example_args, files('test_@0@.py'.format(name))],
    kwargs: boxcount_test,
  )
endforeach
test('boxcount_huge', runner,
  args: [example_args, files('test_huge.py')],
  suite: 'slow',
  kwargs: boxcount_test,
)
test('boxcount under oclgrind', example_under_oclgrind,
  args: [runner.full_path(), example_args, files('test_counts.py'), '-k', 'tiny'],
  suite: 'slow',
  kwargs: boxcount_test,
)

kernels_cmocka = dependency('cmocka', required: false)
if kernels_cmocka.found()
  test_kernels = executable('test_kernels', 'kernels.c', embed_kernels.process('sample.cl'),
    dependencies: [unisort_dep, kernels_cmocka],
  )
  test('kernels', test_kernels, timeout: 600)
  test('kernels as a GPU runs them', test_kernels, env: {'UNISORT_EMULATE_GPU': '1'}, timeout: 600)
endif

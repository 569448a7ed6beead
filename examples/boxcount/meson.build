counter_dep = declare_dependency(
  dependencies: common_dep,
  link_with: static_library('boxcount',
    'count_image.c',
    'count_points.c',
    'counter.c',
    'generate.c',
    embed_kernels.process('boxcount.cl'),
    dependencies: common_dep,
  ),
)

boxcount = executable('unisort-boxcount',
  'cubic.c',
  'decimal.c',
  'fit.c',
  'foreground.c',
  'main.c',
  'options.c',
  'plot.c',
  'point_text.c',
  'points.c',
  'print.c',
  'values.c',
  dependencies: counter_dep,
  kwargs: installed_example,
)

executable('bench_boxcount', 'baselines.c', 'bench.c',
  c_args: cc.get_supported_arguments('-march=native'),
  dependencies: counter_dep,
)

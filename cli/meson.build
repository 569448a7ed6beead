libm = cc.find_library('m', required: false)

npy_dep = declare_dependency(
  include_directories: '.',
  link_with: static_library('npy', 'failure.c', 'npy.c', 'npy_header.c'),
)

unisort_command = executable('unisort',
  'main.c', 'options.c', 'output.c', 'preview.c', 'progress.c', 'work.c',
  dependencies: [unisort_dep, npy_dep, libm, dependency('threads')],
  install: true,
  install_rpath: get_option('prefix') / get_option('libdir'),
)

project('unisort', 'c',
  version: '0.1.0',
  meson_version: '>=1.0',
  default_options: ['c_std=c11', 'buildtype=release', 'warning_level=2'],
)

cc = meson.get_compiler('c')
fs = import('fs')
python = find_program('python3')

add_project_arguments(
  '-D_GNU_SOURCE',
  '-DCL_TARGET_OPENCL_VERSION=120',
  cc.get_supported_arguments('-Wshadow', '-Wstrict-prototypes', '-Wvla'),
  language: 'c',
)

public_include = include_directories('include')
install_headers('include/unisort/unisort.h', subdir: 'unisort')

subdir('src')

unisort_dep = declare_dependency(
  include_directories: public_include,
  link_with: libunisort.get_shared_lib(),
)
unisort_internal_dep = declare_dependency(
  include_directories: [public_include, internal_include],
  compile_args: backend_defines,
  link_with: libunisort.get_static_lib(),
  dependencies: system_deps,
)
meson.override_dependency('unisort', unisort_dep)

import('pkgconfig').generate(libunisort.get_shared_lib(),
  description: 'Sort and argsort on GPUs and CPUs, with the same bytes on every device',
)

subdir('cli')
subdir('examples')
if get_option('tests').allowed()
  subdir('tests')
endif
if get_option('bench').allowed()
  subdir('bench')
endif

summary({'CUDA': have_cuda, 'OpenCL': have_opencl}, section: 'Backends', bool_yn: true)

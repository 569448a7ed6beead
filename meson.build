project('unisort', 'c',
  version: '0.3.1',
  meson_version: '>=1.0',
  # Meson may otherwise choose lib64, where Debian's pkg-config and CMake do not look.
  default_options: ['c_std=c11', 'buildtype=release', 'warning_level=2', 'libdir=lib'],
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

is_wheel = get_option('wheel')
public_include = include_directories('include')

subdir('src')
summary({'CUDA': have_cuda, 'OpenCL': have_opencl, 'Direct': have_direct},
  section: 'Backends',
  bool_yn: true,
)

public_interface = {
  'include_directories': public_include,
  'variables': {'includedir': meson.current_source_dir() / 'include'},
}
unisort_shared_dep = declare_dependency(link_with: libshared, kwargs: public_interface)
unisort_static_dep = declare_dependency(link_with: libstatic, kwargs: public_interface)
unisort_dep = get_option('default_library') == 'static' ? unisort_static_dep : unisort_shared_dep
unisort_internal_dep = declare_dependency(
  include_directories: [public_include, internal_include],
  compile_args: backend_defines,
  link_with: libinternal,
  dependencies: system_deps,
)

if is_wheel
  subdir('python')
  subdir_done()
endif

subdir('packaging')
subdir('src/mpi')
if meson.is_subproject()
  subdir_done()
endif

subdir('cli')
subdir('examples')
if get_option('tests').allowed()
  subdir('python')
  subdir('tests')
endif
if get_option('bench').allowed()
  subdir('bench')
endif

# What other projects need to find the library: headers, and a word for each build system.
foreach name : ['unisort', 'kernels', 'dialect', 'dialect_cuda', 'dialect_opencl', 'scalars']
  install_headers('../include/unisort/@0@.h'.format(name), subdir: 'unisort')
endforeach

embed_script = files('../src/embed.py')
meson.override_find_program('unisort-embed', embed_script)
install_data(embed_script,
  rename: 'unisort-embed',
  install_dir: get_option('bindir'),
  install_mode: 'rwxr-xr-x',
  install_tag: 'devel',
)

meson.override_dependency('unisort', unisort_shared_dep, static: false)
meson.override_dependency('unisort', unisort_static_dep, static: true)

import('pkgconfig').generate(libshared,
  description: 'Sort and argsort on GPUs and CPUs, with the same bytes on every device',
  libraries_private: system_deps,
)

# The CMake files find the rest by relative paths, so an installed tree may be moved.
cmake_folder = get_option('libdir') / 'cmake' / 'unisort'
cmake_values = {
  'VERSION': meson.project_version(),
  'POINTER_BYTES': cc.sizeof('void *'),
  'CMAKE_FOLDER': get_option('prefix') / cmake_folder,
  'INCLUDE_FOLDER': get_option('prefix') / get_option('includedir'),
}
foreach name : ['unisort-config.cmake', 'unisort-config-version.cmake']
  configure_file(
    input: name + '.in',
    output: name,
    configuration: cmake_values,
    install_dir: cmake_folder,
    install_tag: 'devel',
  )
endforeach

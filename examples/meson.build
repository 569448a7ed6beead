# embed_kernels.process('NAME.cl') defines `const unisort_source NAME_source`.
embed_kernels = generator(python,
  output: '@BASENAME@_source.c',
  depfile: '@BASENAME@_source.d',
  arguments: [
    source_root / 'embed.py', 'program', '@INPUT@', '-o', '@OUTPUT@', '--depfile', '@DEPFILE@',
    '-I', meson.project_source_root() / 'include', '-I', meson.current_source_dir(),
  ] + (have_cuda ? ['--nvcc', nvcc.full_path(), '--archs', ','.join(cuda_archs)] : []),
)

installed_example = {'install': true, 'install_rpath': get_option('prefix') / get_option('libdir')}

executable('unisort-demo', 'demo.c', dependencies: unisort_dep)

subdir('common')
subdir('boxcount')
subdir('kpaths')
subdir('mpi_sort')
subdir('mutualinfo')
subdir('streams')

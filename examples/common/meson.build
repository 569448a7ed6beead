found = {
  'PNG': dependency('libpng', required: get_option('png')),
  'TIFF': dependency('libtiff-4', version: '>=4.1', required: get_option('tiff')),
  'NIFTI': cc.find_library('nifti2', required: get_option('nifti')),
  'CSV': cc.find_library('csv', has_headers: 'csv.h', required: get_option('csv')),
  'JSON': dependency('json-c', required: get_option('json')),
}

common_sources = files('command.c', 'device.c', 'format.c', 'image.c', 'report.c', 'table.c')
common_deps = [unisort_dep, npy_dep, libm]
if found['PNG'].found()
  common_sources += files('read_png.c')
endif
if found['TIFF'].found()
  common_sources += files('read_tiff.c', 'tiff_pixels.c', 'tiff_stack.c')
endif
if found['NIFTI'].found()
  common_sources += files('read_nifti.c')
  # libnifti has no pkg-config file, and its headers name each other without their folder.
  common_deps += dependency('zlib')
  foreach prefix : [get_option('prefix'), '/usr/local', '/usr']
    common_deps += declare_dependency(compile_args: '-idirafter' + prefix / 'include/nifti')
  endforeach
endif

common_args = []
foreach name, library : found
  if library.found()
    common_args += '-DHAVE_' + name
    common_deps += library
  endif
  summary(name, library.found(), section: 'Formats in the examples', bool_yn: true)
endforeach

common_dep = declare_dependency(
  include_directories: ['.', '..'],
  compile_args: common_args,
  dependencies: common_deps,
  link_with: static_library('common', common_sources, c_args: common_args, dependencies: common_deps),
)

have_opencl = cc.has_header('CL/cl.h', required: get_option('opencl'))
if not have_opencl
  subdir_done()
endif

opencl_programs = []
foreach program : gpu_programs.keys()
  opencl_programs += files('..' / 'kernels' / program + '.cl')
endforeach
foreach program : cpu_programs
  opencl_programs += files('cpu' / program + '.cl')
endforeach

backend_defines += '-DUNISORT_HAVE_OPENCL'
sources += files(
  'backend.c',
  'capabilities.c',
  'devices.c',
  'loader.c',
  'memory.c',
  'programs.c',
  'signals.c',
)
sources += custom_target('opencl_programs',
  output: 'opencl_programs.c',
  depfile: 'opencl_programs.d',
  command: [embed, 'sources', opencl_programs, '-o', '@OUTPUT@', '--depfile', '@DEPFILE@',
    '-I', source_root, '-I', source_root / '../include'],
)

# Each program checks its result, and exits with 77, a skip, if it finds no device.
stream_examples = {}

if have_cuda
  cudart = cc.find_library('cudart', dirs: [cuda_root / 'lib64', cuda_root / 'lib'], required: false)
  if cudart.found()
    stream_examples += {
      'cuda': declare_dependency(dependencies: cudart, compile_args: cuda_include_args),
    }
  endif
endif

opencl_loader = dependency('OpenCL', required: false)
if have_opencl and opencl_loader.found()
  stream_examples += {'opencl': opencl_loader}
endif

foreach name, runtime : stream_examples
  program = executable('own_@0@_stream'.format(name), name + '.c',
    dependencies: [unisort_dep, runtime],
  )
  test('example of an own @0@ stream'.format(name), program, timeout: 600)
endforeach

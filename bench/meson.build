if not add_languages('cpp', native: false, required: get_option('bench'))
  subdir_done()
endif
bench_options = ['cpp_std=c++17']

if have_cuda
  # An include folder given here comes before the toolkit's own CUB.
  cccl = get_option('cccl_include') == '' ? [] : ['-I', get_option('cccl_include')]
  compile_cuda = [
    nvcc, '-std=c++17', '-O2', '-Xcompiler=-fPIC', '-Xfatbin=-compress-all', cuda_gencode, cccl,
    '-I', meson.project_source_root() / 'include',
    '-MD', '-MF', '@DEPFILE@', '-c', '-o', '@OUTPUT@', '@INPUT@',
  ]

  key_types = {
    'u8': 'uint8_t', 'u16': 'uint16_t', 'u32': 'uint32_t', 'u64': 'uint64_t',
    'f16': '__half', 'f32': 'float', 'f64': 'double',
  }
  cub_objects = []
  foreach unit : [
    # Source, the prefix of its function, key types
    ['gpu_cub', 'cub_sort_', key_types.keys()],
    ['gpu_cub_other', 'cub_other_', ['u32', 'u64', 'f32']],
  ]
    foreach name : unit[2]
      stem = unit[0] + '_' + name
      cub_objects += custom_target(stem,
        input: unit[0] + '.cu',
        output: stem + '.o',
        depfile: stem + '.d',
        command: [compile_cuda, '-DBENCH_KEY=' + key_types[name], '-DBENCH_FUNCTION=' + unit[1] + name],
      )
    endforeach
  endforeach
  data_object = custom_target('gpu_data',
    input: 'gpu_data.cu',
    output: 'gpu_data.o',
    depfile: 'gpu_data.d',
    command: compile_cuda,
  )

  cudart = declare_dependency(
    compile_args: cuda_include_args,
    dependencies: [cc.find_library('cudart_static', dirs: cuda_root / 'lib64'), system_deps],
  )

  executable('bench-gpu',
    'gpu_main.cpp', 'gpu_card.cpp', 'gpu_peers.cpp', 'gpu_library.cpp', 'case.cpp',
    data_object, cub_objects,
    dependencies: [unisort_dep, cudart],
    override_options: bench_options,
  )
  openmp = dependency('openmp', required: false)
  if openmp.found()
    executable('bench-beyond', 'beyond.c', dependencies: [unisort_dep, cudart, openmp])
  endif
  shared_module('bench-gpu-data', data_object,
    name_prefix: '',
    link_language: 'cpp',
    dependencies: cudart,
  )
endif

boost = dependency('boost', include_type: 'system', required: false)
opencl_loader = dependency('OpenCL', required: false)
if boost.found() and opencl_loader.found()
  executable('bench-gpu-boost', 'gpu_boost.cpp', 'case.cpp',
    cpp_args: '-DCL_TARGET_OPENCL_VERSION=120',
    dependencies: [unisort_dep, boost, opencl_loader],
    override_options: bench_options,
  )
endif

highway = dependency('libhwy-contrib', version: '>=1.4', include_type: 'system', required: false)
if highway.found()
  embedded_python = dependency('python3-embed', include_type: 'system',
    required: get_option('numpy'),
  )
  # The peers' packing loops get this machine's vectors, as unisort's kernels do.
  executable('bench-cpu',
    'cpu_main.cpp', 'cpu_suites.cpp', 'cpu_case.cpp', 'cpu_peers.cpp', 'cpu_numpy.cpp', 'case.cpp',
    cpp_args: ['-march=native'] + (embedded_python.found() ? ['-DBENCH_HAVE_PYTHON'] : []),
    dependencies: [
      unisort_dep, highway, dependency('libhwy'), embedded_python, dependency('openmp'), system_deps,
    ],
    override_options: bench_options + ['optimization=3'],
  )
endif

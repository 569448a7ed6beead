# Each CPU program (NAME.cl). Names differ from those of the GPU programs.
cpu_programs = ['cpu_sort', 'cpu_sort_huge']

# Those that are also compiled into the library (see backend_direct), with the bytes of a key and of
# what it carries. Every variant adds a few seconds to the build.
direct_programs = {
  'cpu_sort': {
    'params': 'CpuParams',
    'buffers': 6,
    'kernels': ['run_phase', 'list_ranges', 'sort_rest'],
    'widths': [[1, 0], [2, 0], [4, 0], [8, 0], [1, 4], [2, 4], [4, 4], [8, 4], [4, 8], [8, 8]],
  },
  'cpu_sort_huge': {
    'params': 'CpuParams',
    'buffers': 6,
    'kernels': ['run_phase', 'list_ranges', 'sort_rest'],
    'widths': [[4, 0], [8, 0], [4, 4], [8, 4]],
  },
}

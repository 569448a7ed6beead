# Each CPU program (NAME.cl). Names differ from those of the GPU programs.
cpu_programs = ['cpu_sort', 'cpu_sort_huge']

# Those that are also compiled into the library (see backend_direct), with the bytes of a key and of
# what it carries. Every variant adds a second or two to the build.
direct_programs = {
  'cpu_sort': {
    'params': 'CpuParams',
    'buffers': 6,
    'kernels': [
      'try_shortcuts', 'list_ranges', 'survey_shared', 'deal_shared', 'collect_shared',
      'cut_slabs', 'sort_buckets', 'sort_rest',
    ],
    'widths': [[1, 0], [2, 0], [4, 0], [8, 0], [1, 4], [2, 4], [4, 4], [8, 4], [4, 8], [8, 8]],
  },
}

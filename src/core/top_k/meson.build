sources += files(
  'gpu.c',
  'solver_cpu.c',
  'solver_gpu_blocks.c',
  'solver_gpu_extract.c',
  'solver_gpu_keep.c',
  'solver_gpu_select.c',
  'solver_sort_and_take.c',
  'solvers.c',
)
gpu_programs += {
  'top_k/blocks': key_variants,
  'top_k/extract_rows': key_variants,
  'top_k/select_best': key_variants,
  'top_k/take_first': key_variants,
}
cpu_programs += ['top_k/cpu_top_k']
direct_programs += {
  'top_k/cpu_top_k': {
    'params': 'CpuTopKParams',
    'buffers': 6,
    'kernels': ['select_pieces', 'select_finals', 'select_rows', 'take_first'],
    'widths': [[1, 0], [2, 0], [4, 0], [8, 0]],
  },
}

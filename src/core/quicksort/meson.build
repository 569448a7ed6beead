sources += files('gpu_finish.c', 'solver_cpu.c', 'solver_gpu.c', 'solvers.c')

quicksort_variants = []
foreach key_bytes : [1, 2, 4, 8]
  quicksort_variants += [[key_bytes, 0, 4], [key_bytes, 4, 4]]
endforeach
gpu_programs += {
  'quicksort/quicksort': quicksort_variants,
  # To sort positions that carry narrow keys.
  'sort_segments': gpu_programs['sort_segments'] + [[4, 1, 4], [4, 2, 4]],
}
cpu_programs += ['quicksort/cpu_quicksort']

sources += files('solver_cpu.c', 'solver_gpu.c', 'solvers.c')

odd_even_variants = []
foreach key_bytes : [1, 2, 4, 8]
  odd_even_variants += [[key_bytes, 0, 4], [key_bytes, 4, 4], [key_bytes, 8, 4]]
endforeach
gpu_programs += {'odd_even/odd_even': odd_even_variants}
cpu_programs += ['odd_even/cpu_odd_even_rows', 'odd_even/cpu_odd_even_segments']

# The automatic choice may take it for any job that the radix sort runs directly.
direct_programs += {
  'odd_even/cpu_odd_even_rows': direct_programs['cpu_sort'] + {
    'kernels': ['list_ranges', 'sort_rest'],
  },
}

sources += files('cpu.c', 'gpu.c', 'solver.c')

bare_variants = []
long_bare_variants = []
foreach key_bytes : [1, 2, 4, 8]
  bare_variants += [[key_bytes, 0, 4]]
  long_bare_variants += [[key_bytes, 0, 8]]
endforeach
gpu_programs += {
  'runs/deal_inverse': [[8, 0, 4]],
  'runs/deal_slices': bare_variants,
  'runs/find_runs': long_bare_variants,
  'runs/tally_keys': bare_variants,
  'runs/write_inverse': bare_variants,
}
cpu_programs += ['runs/cpu_runs', 'runs/cpu_tally_keys']

run_widths = [[1, 0], [2, 0], [4, 0], [8, 0]]
direct_programs += {
  'runs/cpu_runs': {
    'params': 'RunParams',
    'buffers': 7,
    'kernels': ['mark_runs', 'write_runs', 'write_inverse', 'check_offsets', 'count_distinct'],
    'widths': run_widths,
  },
  'runs/cpu_tally_keys': {
    'params': 'RunParams',
    'buffers': 7,
    'kernels': ['survey_keys', 'choose_method', 'tally_strips'],
    'widths': run_widths,
  },
}

sources += files('cpu.c', 'gpu.c', 'solver.c')

bare_variants = []
long_bare_variants = []
foreach key_bytes : [1, 2, 4, 8]
  bare_variants += [[key_bytes, 0, 4]]
  long_bare_variants += [[key_bytes, 0, 8]]
endforeach
gpu_programs += {
  'runs/deal_slices': bare_variants,
  'runs/find_runs': long_bare_variants,
  'runs/tally_keys': bare_variants,
}
cpu_programs += ['runs/cpu_runs', 'runs/cpu_tally_keys']

sources += files('solver_cpu.c', 'solvers.c')
gpu_programs += {}
cpu_programs += ['top_k/cpu_top_k']

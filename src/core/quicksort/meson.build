sources += files('solvers.c')
gpu_programs += {}
cpu_programs += []

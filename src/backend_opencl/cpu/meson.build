# Each CPU program (NAME.cl). Names differ from those of the GPU programs.
cpu_programs = ['cpu_sort', 'cpu_sort_huge']

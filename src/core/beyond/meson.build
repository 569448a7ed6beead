sources += files('chunks.c', 'errands.c', 'lane.c', 'merge.c', 'passes.c', 'sizing.c')

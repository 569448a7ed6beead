kpaths_command = executable('unisort-kpaths',
  'batch.c', 'costs.c', 'dead_ends.c', 'dimacs.c', 'edge_list.c', 'graph.c', 'host_search.c',
  'main.c', 'names.c', 'pool.c', 'rounding.c', 'searcher.c', 'tree.c', 'yen.c',
  embed_kernels.process('search.cl'),
  dependencies: common_dep,
  kwargs: installed_example,
)

executable('unisort-demo', 'demo.c', dependencies: unisort_dep)

subdir('common')
subdir('boxcount')
subdir('kpaths')
subdir('mutualinfo')
subdir('streams')

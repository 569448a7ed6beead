executable('unisort-demo', 'demo.c', dependencies: unisort_dep)

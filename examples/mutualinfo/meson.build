mutualinfo_command = executable('unisort-mutualinfo',
  'bins.c', 'joint.c', 'main.c', embed_kernels.process('joint.cl'),
  dependencies: common_dep,
  kwargs: installed_example,
)

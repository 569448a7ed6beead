project('user', 'c', 'cpp')

executable('c_shared', 'main.c', dependencies: dependency('unisort'))
executable('cpp_shared', 'main.cpp', dependencies: dependency('unisort'))
executable('c_static', 'main.c', dependencies: dependency('unisort', static: true))

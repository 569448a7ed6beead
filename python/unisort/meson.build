# Meson's extension_module() learnt the stable ABI only in 1.3.
python_package += shared_module('_native',
  '../native/copy.c',
  '../native/dlpack.c',
  '../native/module.c',
  name_prefix: '',
  name_suffix: 'abi3.so',
  c_args: '-DPy_LIMITED_API=0x030B0000',
  link_args: [never_unload, cc.get_supported_link_arguments('-Wl,--exclude-libs,ALL')],
  dependencies: [unisort_static_dep, python_headers, system_deps],
  gnu_symbol_visibility: 'hidden',
  install: is_wheel,
  install_dir: py.get_install_dir(subdir: 'unisort'),
)

foreach name : [
  '__init__.py',
  '__init__.pyi',
  '_arguments.py',
  '_call.py',
  '_cupy.py',
  '_framework.py',
  '_jax.py',
  '_native.pyi',
  '_numpy.py',
  '_operations.py',
  '_pool.py',
  '_recipe.py',
  '_torch.py',
  'py.typed',
]
  if is_wheel
    py.install_sources(name, subdir: 'unisort')
  else
    python_package += fs.copyfile(name)
  endif
endforeach

nvcc = find_program('nvcc', '/usr/local/cuda/bin/nvcc', required: get_option('cuda'))
have_cuda = false
if nvcc.found()
  cuda_root = fs.parent(fs.parent(nvcc.full_path()))
  # Searched last, because the toolkit may bring OpenCL headers of its own.
  cuda_include_args = ['-idirafter', cuda_root / 'include']
  have_cuda = cc.has_header('cudaTypedefs.h', args: cuda_include_args, required: get_option('cuda'))
endif
if not have_cuda
  subdir_done()
endif

wanted_archs = get_option('nvcc_archs')
if wanted_archs == ['native']
  dry_run = run_command(nvcc, '-arch=native', '--dryrun', '-fatbin', '-x', 'cu', '/dev/null',
    check: true).stderr()
  wanted_archs = []
  foreach arch : dry_run.split('__CUDA_ARCH_LIST__=')[1].split()[0].split(',')
    wanted_archs += (arch.to_int() / 10).to_string()
  endforeach
endif

known_archs = run_command(nvcc, '--list-gpu-code', check: true).stdout().split()
cuda_archs = []
cuda_gencode = []
ptx_arch = 0
foreach arch : wanted_archs
  if 'sm_' + arch in known_archs
    cuda_archs += arch
    cuda_gencode += '-gencode=arch=compute_@0@,code=sm_@0@'.format(arch)
    ptx_arch = arch.to_int() > ptx_arch ? arch.to_int() : ptx_arch
  else
    warning('This nvcc cannot compile for sm_@0@, which is left out'.format(arch))
  endif
endforeach
assert(cuda_archs.length() > 0, 'nvcc_archs names no chip that this nvcc knows')
cuda_gencode += '-gencode=arch=compute_@0@,code=compute_@0@'.format(ptx_arch)

fatbins = []
foreach program, variants : gpu_programs
  foreach widths : variants
    variant = '@0@-@1@-@2@-@3@'.format(fs.name(program), widths[0], widths[1], widths[2])
    fatbins += custom_target(variant,
      input: '..' / 'kernels' / program + '.cl',
      output: variant + '.fatbin',
      depfile: variant + '.d',
      command: [
        nvcc, '-x', 'cu', '-fatbin', '-Xfatbin=-compress-all', cuda_gencode, '-I', source_root,
        '-I', source_root / '../include',
        '-DKEY_BYTES=@0@'.format(widths[0]), '-DVALUE_BYTES=@0@'.format(widths[1]),
        '-DPOSITION_BYTES=@0@'.format(widths[2]), '-DVECTOR_BYTES=0', '-DLANE_OPS=1',
        '-MD', '-MF', '@DEPFILE@', '-o', '@OUTPUT@', '@INPUT@',
      ],
    )
  endforeach
endforeach

backend_defines += '-DUNISORT_HAVE_CUDA'
sources += files('backend.c', 'devices.c', 'driver.c', 'modules.c')
backend_args += [
  cuda_include_args,
  '-DUNISORT_CUDA_ARCHS=' + ','.join(cuda_archs),
  '-DUNISORT_PTX_ARCH=@0@'.format(ptx_arch),
]
sources += custom_target('cuda_programs',
  output: 'cuda_programs.c',
  command: [embed, 'fatbins', fatbins, '-o', '@OUTPUT@'],
)

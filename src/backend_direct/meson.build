# PoCL needs Clang, but distributions may install it under its version's name alone.
clang_names = ['clang']
foreach age : range(12)
  clang_names += 'clang-@0@'.format(24 - age)
endforeach
wanted = get_option('direct').require(
  have_opencl and host_machine.cpu_family() == 'x86_64' and not meson.is_cross_build(),
  error_message: 'direct calls need OpenCL and a native x86-64 build',
)
clang = find_program(clang_names, version: '>=13', required: wanted)
have_direct = clang.found()
if not have_direct
  subdir_done()
endif

direct_variants = []
foreach program, about : direct_programs
  foreach vector_bytes, processor : {'32': 'x86-64-v3', '64': 'x86-64-v4'}
    foreach widths : about['widths']
      parts = [fs.name(program), widths[0].to_string(), widths[1].to_string(), vector_bytes]
      variant = 'us_' + '_'.join(parts)
      direct_variants += 'X(@0@)'.format(','.join(parts))
      sources += custom_target(variant,
        input: 'program.cl',
        output: variant + '.o',
        depfile: variant + '.d',
        command: [
          clang, '-x', 'cl', '-cl-std=CL1.2', '-cl-no-stdinc', '-O3', '-w', '-fPIC',
          '-fvisibility=hidden', '-march=' + processor, '-mprfchw', '-mtune=skylake-avx512',
          '-I', source_root, '-I', meson.project_source_root() / 'include',
          '-DVARIANT=' + variant, '-DPROGRAM="backend_opencl/cpu/@0@.cl"'.format(program),
          '-DPARAMS=' + about['params'], '-DBUFFERS=@0@'.format(about['buffers']),
          '-DKERNELS(X)=X(@0@)'.format(')X('.join(about['kernels'])),
          '-DKEY_BYTES=' + parts[1], '-DVALUE_BYTES=' + parts[2], '-DVECTOR_BYTES=' + vector_bytes,
          '-MD', '-MF', '@DEPFILE@', '-c', '-o', '@OUTPUT@', '@INPUT@',
        ],
      )
    endforeach
  endforeach
endforeach

backend_defines += '-DUNISORT_HAVE_DIRECT'
backend_args += '-DDIRECT_VARIANTS(X)=' + ' '.join(direct_variants)
sources += files('backend.c', 'choice.c', 'crew.c', 'programs.c')

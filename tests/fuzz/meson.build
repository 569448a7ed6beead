# scripts/fuzz builds these with libFuzzer. Any other build replays the files in inputs/ as tests.
has_libfuzzer = '-fsanitize=fuzzer-no-link' in get_option('c_args')

reads_text = found['CSV'].found()
reads_images = found['PNG'].found() and found['TIFF'].found() and found['NIFTI'].found()
graph_readers = kpaths_command.extract_objects(
  'costs.c', 'dimacs.c', 'edge_list.c', 'graph.c', 'names.c',
)
point_readers = boxcount.extract_objects('decimal.c', 'point_text.c', 'points.c')

foreach harness : [
  # Name, whether the build has its libraries, further objects
  ['graph', reads_text, graph_readers],
  ['image', reads_images, []],
  ['limit', true, []],
  ['npy', true, []],
  ['points', reads_text, point_readers],
  ['table', reads_text, []],
]
  name = harness[0]
  program = executable('fuzz_' + name, 'fuzz_@0@.c'.format(name), 'harness.c',
    has_libfuzzer ? [] : 'replay.c',
    objects: harness[2],
    c_args: '-DHAS_LIBRARIES=@0@'.format(harness[1].to_int()),
    link_args: ['-Wl,--wrap=mmap64,--wrap=munmap', has_libfuzzer ? '-fsanitize=fuzzer' : []],
    dependencies: common_dep,
  )
  if not has_libfuzzer
    test('damaged input to ' + name, program,
      args: meson.current_source_dir() / 'inputs' / name,
      timeout: 600,
    )
  endif
endforeach

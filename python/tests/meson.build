environment = {'PYTHONPATH': python_path}
areas = ['numpy', 'errors', 'frameworks', 'process', 'memory_limit']
selection = []
if get_option('b_sanitize').contains('address')
  # Python lacks the sanitizer, which must come first and needs the C++ library that PoCL will use.
  # Python also keeps memory to the end.
  libasan = run_command(cc.cmd_array(), '-print-file-name=libasan.so', check: true).stdout().strip()
  environment += {'LD_PRELOAD': libasan + ':libstdc++.so.6', 'ASAN_OPTIONS': 'detect_leaks=0'}
  areas = ['numpy', 'errors']
  selection = ['-k', 'test_errors or sort_and_argsort or every_axis'] # these cover the extension
endif

probe = 'import hypothesis, numpy.exceptions, pytest'
can_run = have_python and run_command(py, '-c', probe, check: false).returncode() == 0
foreach area : areas
  if can_run
    test('python_' + area, py,
      args: ['-B', '-m', 'pytest', '--verbose', '-p', 'no:cacheprovider', selection,
        files('test_@0@.py'.format(area))],
      env: environment,
      depends: python_package,
      timeout: 1800,
    )
  else
    needs = 'these tests need Python 3.11 with its headers, NumPy 1.25, pytest and Hypothesis'
    test('python_' + area, find_program('sh'), args: ['-c', 'echo "$0"; exit 77', needs])
  endif
endforeach

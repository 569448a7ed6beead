can_run = have_python and run_command(py, '-c', 'import hypothesis, numpy, pytest',
  check: false).returncode() == 0
skip = 'these tests need Python 3.11 with its headers, NumPy, pytest and Hypothesis'
if get_option('b_sanitize').contains('address')
  can_run = false
  skip = 'this Python is not built with the address sanitizer'
endif

foreach name : ['numpy', 'errors', 'frameworks', 'process']
  if can_run
    test('python_' + name, py,
      args: ['-B', '-m', 'pytest', '--verbose', '-p', 'no:cacheprovider',
        files('test_@0@.py'.format(name))],
      env: {'PYTHONPATH': python_path},
      depends: python_package,
      timeout: 1800,
    )
  else
    test('python_' + name, find_program('sh'), args: ['-c', 'echo "$0"; exit 77', skip])
  endif
endforeach

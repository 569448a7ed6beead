runner = find_program('sh')
runner_args = ['-c', 'echo "these tests need pytest and NumPy"; exit 77']
# A Python of the user's own may come first on the PATH, and lack the system's packages.
foreach name : ['/usr/bin/python3', 'python3']
  candidate = find_program(name, required: false)
  if candidate.found()
    if run_command(candidate, '-c', 'import numpy, pytest', check: false).returncode() == 0
      runner = candidate
      runner_args = ['-B', '-m', 'pytest', '--verbose', '-p', 'no:cacheprovider']
    endif
  endif
endforeach

foreach name : ['results', 'errors', 'output', 'topk', 'unique', 'memory_limit']
  test('cli_' + name, runner,
    args: [runner_args, files('test_@0@.py'.format(name))],
    env: {'UNISORT_COMMAND': unisort_command.full_path()},
    depends: unisort_command,
    timeout: 1800,
  )
endforeach

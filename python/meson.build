# For the tests, the build folder holds the whole package: PYTHONPATH=BUILD/python imports it.
py = import('python').find_installation('python3', pure: false, required: is_wheel)
have_python = false
if py.found() and py.language_version().version_compare('>=3.11')
  python_headers = py.dependency(required: is_wheel).partial_dependency(
    compile_args: true,
    includes: true,
  ).as_system()
  have_python = cc.has_header('Python.h', dependencies: python_headers, required: is_wheel)
endif

python_path = meson.current_build_dir()
python_package = []
if have_python
  subdir('unisort')
endif
if not is_wheel
  subdir('tests')
endif

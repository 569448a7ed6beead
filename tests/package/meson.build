cmocka = dependency('cmocka', required: get_option('tests'))
if cmocka.found()
  test('choice of device', executable('test_choice', 'choice.c',
    dependencies: [unisort_internal_dep, cmocka],
  ))
endif

# Programs that use a sanitized library would need the same flags.
if get_option('b_sanitize') == 'none'
  foreach name : ['installed', 'sources']
    test('package_' + name, runner,
      args: [runner_args, files('test_@0@.py'.format(name))],
      env: {
        'UNISORT_BUILD': meson.project_build_root(),
        'UNISORT_VERSION': meson.project_version(),
      },
      suite: 'slow',
      timeout: 1800,
    )
  endforeach
endif

project(
  'stallsim',
  'c',
  version: '0.1.0',
  license: 'GPL-3.0-or-later',
  meson_version: '>=1.0.0',
  default_options: ['c_std=c17', 'warning_level=2', 'buildtype=release'],
)

cc = meson.get_compiler('c')
add_project_arguments(
  cc.get_supported_arguments(
    '-Wshadow',
    '-Wstrict-prototypes',
    '-Wmissing-prototypes',
    '-Wformat=2',
    '-Wvla',
    # Fused multiply-add would make results depend on the compiler and the processor.
    '-ffp-contract=off',
  ),
  '-D_GNU_SOURCE',
  '-DSTALLSIM_VERSION="@0@"'.format(meson.project_version()),
  language: 'c',
)

if get_option('checked')
  add_project_arguments('-DSTALLSIM_CHECKED', language: 'c')
endif
if get_option('fuzz')
  add_project_arguments('-fsanitize=fuzzer-no-link', language: 'c')
endif

libraries = [
  dependency('glib-2.0', version: '>=2.74', include_type: 'system'),
  dependency('gio-2.0', include_type: 'system'),
  dependency('gsl', include_type: 'system'),
  dependency('libcjson', include_type: 'system'),
  dependency('libpcap', include_type: 'system'),
  cc.find_library('m'),
]

subdir('src')

main = files('src/cli/main.c')

# A release compiles the simulation again, across files and guided by a profile of tests/bench/train.sh.
# That copy takes the place of the library's in the program.
tuned = {}
if (
  get_option('tuned')
  and get_option('optimization') == '3'
  and get_option('b_sanitize') == 'none'
  and not get_option('b_coverage')
  and cc.get_id() == 'gcc'
  and cc.version().version_compare('>=11')
  and not meson.is_cross_build()
)
  profile = meson.current_build_dir() / 'profile'
  # Profiles and static functions are known by this folder, so both copies must name the same.
  same_names = ['-dumpdir', profile + '/']
  trainer = executable(
    'trainer',
    main,
    simulation_sources,
    c_args: ['-fprofile-generate', same_names],
    link_args: '-fprofile-generate',
    dependencies: cli_dependency,
    build_by_default: false,
  )
  trained = custom_target(
    output: 'trained.h',
    command: [find_program('tests/bench/train.sh'), trainer, profile, '@OUTPUT@'],
  )
  # A packet's path is many small rules. Inlining all of it saves a tenth of the instructions.
  across_files = [
    '-flto=auto',
    '--param=hot-bb-count-ws-permille=999',
    '--param=max-inline-insns-auto=1000',
    '--param=max-inline-insns-single=1000',
    '--param=large-function-growth=3000',
    '--param=large-stack-frame=2000',
    '--param=inline-unit-growth=400',
  ]
  tuned = {
    'sources': [simulation_sources, trained],
    'c_args': [
      across_files,
      '-fprofile-use',
      '-fprofile-partial-training',
      same_names,
      '-include',
      trained.full_path(),
    ],
    'link_args': across_files,
  }
endif

stallsim = executable('stallsim', main, dependencies: cli_dependency, install: true, kwargs: tuned)

# Both are printed from the program's own tables, so no command or option can be left out.
custom_target(
  output: 'stallsim.1',
  command: [stallsim, 'help', '--man'],
  capture: true,
  install: true,
  install_dir: get_option('mandir') / 'man1',
)
custom_target(
  output: 'stallsim.bash',
  command: [stallsim, 'help', '--bash'],
  capture: true,
  install: true,
  install_dir: get_option('datadir') / 'bash-completion' / 'completions',
)
foreach name, options : {'scenario': [], 'model': ['--model']}
  custom_target(
    output: name + '.schema.json',
    command: [stallsim, 'schema', options],
    capture: true,
    install: true,
    install_dir: get_option('datadir') / 'stallsim',
  )
endforeach
install_subdir('docs', strip_directory: true, install_dir: get_option('datadir') / 'doc' / 'stallsim')

if get_option('tests')
  subdir('tests')
endif

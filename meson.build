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
  dependency('zlib', include_type: 'system'),
  cc.find_library('m'),
]

# libwiretap is loaded when a capture is read, and libmicrohttpd when `play` starts. So the build takes
# only their headers and the names of their files.
foreach name, package : {
  'wiretap': dependency('wireshark', version: '>=4.0', include_type: 'system'),
  'microhttpd': dependency('libmicrohttpd', version: '>=0.9.75', include_type: 'system'),
}
  soname = run_command(
    find_program('objdump'),
    '-p',
    package.get_variable('libdir') / 'lib@0@.so'.format(name),
    check: true,
  ).stdout().split('SONAME')[1].split()[0]
  libraries += declare_dependency(
    compile_args: '-D@0@_SONAME="@1@"'.format(name.to_upper(), soname),
    dependencies: package.partial_dependency(compile_args: true, includes: true),
  )
endforeach

subdir('src')

# Both copies of the simulation below are compiled with these, or the profile would not fit.
hidden_code = {
  'include_directories': source_root,
  'dependencies': libraries,
  'gnu_symbol_visibility': 'hidden',
  'pic': true,
  'build_by_default': false,
}
features = static_library('features', feature_sources, kwargs: hidden_code)
cli = static_library('cli', cli_sources, kwargs: hidden_code)
main = files('src/cli/main.c')

# Links archives into one object. GCC must be told to finish its link-time optimisation there.
prelink = [cc.cmd_array(), '-r', '-nostdlib', '-o', '@OUTPUT@']
if cc.get_id() == 'gcc'
  prelink += '-flinker-output=nolto-rel'
endif
first_input_whole = ['-Wl,--whole-archive', '@INPUT0@', '-Wl,--no-whole-archive']

# A release optimises the simulation across files, guided by a profile of tests/bench/train.sh.
# That is done once, and the program and both libraries take the same object.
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
  instrumented = static_library(
    'instrumented',
    simulation_sources,
    c_args: ['-fprofile-generate', same_names],
    kwargs: hidden_code,
  )
  trainer = executable(
    'trainer',
    main,
    include_directories: source_root,
    dependencies: libraries,
    link_with: [cli, features, instrumented],
    link_args: '-fprofile-generate',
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
  profiled = static_library(
    'profiled',
    simulation_sources,
    trained,
    c_args: [
      across_files,
      '-fprofile-use',
      '-fprofile-partial-training',
      same_names,
      '-include',
      trained.full_path(),
    ],
    kwargs: hidden_code,
  )
  simulation_sources = custom_target(
    input: profiled,
    output: 'tuned_simulation.o',
    command: [prelink, across_files, first_input_whole],
  )
endif
simulation = static_library('simulation', simulation_sources, kwargs: hidden_code)

core_dependency = declare_dependency(
  link_with: [features, simulation],
  include_directories: source_root,
  dependencies: libraries,
)
cli_dependency = declare_dependency(link_with: cli, dependencies: core_dependency)

# Both libraries are one object: the interface and what it calls, with every other name made
# local, so that none can clash with a name in the caller's program.
interface = static_library(
  'interface',
  library_sources,
  kwargs: hidden_code + {'gnu_symbol_visibility': 'default'},
)
prelinked = custom_target(
  input: [interface, features, simulation],
  output: 'prelinked.o',
  command: [prelink, first_input_whole, '-Wl,-(', '@INPUT1@', '@INPUT2@', '-Wl,-)'],
)
library_object = custom_target(
  input: prelinked,
  output: 'libstallsim.o',
  command: [find_program('objcopy'), '-w', '--keep-global-symbol=stallsim_*', '@INPUT@', '@OUTPUT@'],
)
shared_code = {
  'dependencies': libraries,
  # GLib keeps pointers to the library's texts, so dlclose must not unload it.
  'link_args': '-Wl,-z,nodelete',
  'link_language': 'c',
}

subdir('src/python/stallsim')
if get_option('wheel')
  subdir_done()
endif

# The program is linked with the features themselves, so it needs no libstallsim when it runs.
stallsim = executable('stallsim', main, dependencies: cli_dependency, install: true)
installed = [stallsim]
installed += shared_library(
  'stallsim',
  library_object,
  kwargs: shared_code,
  version: meson.project_version(),
  install: true,
)
installed += static_library('stallsim', library_object, install: true)
install_headers('src/stallsim.h', 'src/model/stallsim_plugin.h')
import('pkgconfig').generate(
  name: 'stallsim',
  description: 'A deterministic simulator of the ways TCP stalls',
  libraries: ['-L${libdir}', '-lstallsim'],
  libraries_private: ['-lm'],
  requires_private: ['glib-2.0 >= 2.74', 'gsl', 'libcjson', 'zlib'],
)

# Both are printed from the program's own tables, so no command or option can be left out.
installed += custom_target(
  output: 'stallsim.1',
  command: [stallsim, 'help', '--man'],
  capture: true,
  install: true,
  install_dir: get_option('mandir') / 'man1',
)
installed += custom_target(
  output: 'stallsim.bash',
  command: [stallsim, 'help', '--bash'],
  capture: true,
  install: true,
  install_dir: get_option('datadir') / 'bash-completion' / 'completions',
)
foreach name, options : {'scenario': [], 'model': ['--model']}
  installed += custom_target(
    output: name + '.schema.json',
    command: [stallsim, 'schema', options],
    capture: true,
    install: true,
    install_dir: get_option('datadir') / 'stallsim',
  )
endforeach
doc_folder = get_option('datadir') / 'doc' / 'stallsim'
# These keep their places beside the README, so that the links between them hold.
install_subdir('docs', install_dir: doc_folder)
install_subdir('plots/gallery', install_dir: doc_folder / 'plots')
foreach linked : ['plots/gallery.sh', 'tests/evidence/measured/drawing.md']
  install_data(linked, install_dir: doc_folder / import('fs').parent(linked))
endforeach
install_data('README.md', 'COPYING', install_dir: doc_folder)

if get_option('tests')
  subdir('tests')
  subdir('tests/python')
endif

sources = []
subdir('base')
subdir('model')
subdir('sim')
simulation_sources = sources
subdir('sim/check')
subdir('base/text')
subdir('base/embed')
subdir('summary')
subdir('scenario')
subdir('run')
subdir('export')
subdir('explain')
subdir('sweep')
subdir('plot')
subdir('verify')
subdir('calibrate')
subdir('replay')
subdir('lesson')
subdir('live')
subdir('inspect')

source_root = include_directories('.')
core = static_library('stallsim', sources, include_directories: source_root, dependencies: libraries)
core_dependency = declare_dependency(
  link_with: core,
  include_directories: source_root,
  dependencies: libraries,
)

subdir('cli')

nvcc_sources = files(
  'archs.c',
  'compile_cuda.c',
  'compile_host.c',
  'host_flags.c',
  'link.c',
  'main.c',
  'option_table.c',
  'options.c',
  'relocatable.c',
  'splitting.c',
  'temporaries.c',
  'tools.c',
)

executable(
  'kcc-nvcc',
  nvcc_sources,
  dependencies: [binaries, compiler],
  install: true,
)

# The folder that stands for a CUDA toolkit. Its links are relative, so that the prefix can be moved.
nvcc_path = get_option('bindir') / 'kcc-nvcc'
toolkit_target = cuda_home_dir / 'targets' / host_machine.cpu_family() + '-linux'
toolkit_links = [
  [cuda_home_dir / 'bin', 'nvcc', nvcc_path],
  [cuda_home_dir / 'bin', 'nvlink', nvcc_path],
  [cuda_home_dir / 'bin', '__nvcc_device_query', nvcc_path],
  [cuda_home_dir, 'include', headers_dir],
  [toolkit_target, 'include', headers_dir],
  [toolkit_target, 'lib', cuda_home_dir / 'lib64'],
]
foreach name : ['libcudadevrt.a', 'libcudart.so', 'libcudart_static.a', 'libkcc-cudart.a']
  library = name == 'libcudart.so' ? 'libcudart_static.a' : name
  toolkit_links += [[cuda_home_dir / 'lib64' / 'static', name, cuda_home_dir / 'lib64' / library]]
endforeach
foreach link : toolkit_links
  way = run_command(relative_path, prefix / link[0], prefix / link[2], check: true)
  install_symlink(link[1], install_dir: link[0], pointing_to: way.stdout().strip())
endforeach
install_emptydir(cuda_home_dir / 'nvvm' / 'libdevice')

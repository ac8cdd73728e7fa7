sources += files('bbr.c', 'bbr_path.c', 'cubic.c', 'hystart.c', 'reno.c')

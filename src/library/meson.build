library_sources = files('cancel.c', 'request.c', 'stallsim.c')

sources += files('fields.c', 'kernel_fields.c')

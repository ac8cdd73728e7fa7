sources += files('amount.c', 'calls.c', 'process.c', 'sequence.c', 'walker.c')

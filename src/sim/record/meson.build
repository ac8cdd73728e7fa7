sources += files('ledger.c', 'names.c', 'route_record.c', 'summary.c')

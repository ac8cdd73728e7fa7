sources += files('cause.c', 'run_queue.c', 'tcp_facts.c', 'verdict.c', 'watch.c')

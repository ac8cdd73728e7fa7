sources += files('cause.c', 'deadlock.c', 'run_queue.c', 'tcp_facts.c', 'verdict.c', 'watch.c')

sources += files('card.c', 'fq_codel.c', 'loopback.c', 'packet.c', 'transit.c', 'wire.c')

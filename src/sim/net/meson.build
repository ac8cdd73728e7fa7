sources += files('card.c', 'loopback.c', 'packet.c', 'wire.c')

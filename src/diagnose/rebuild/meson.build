sources += files('conversation.c')

sources += files('findings_json.c', 'findings_text.c', 'words.c')

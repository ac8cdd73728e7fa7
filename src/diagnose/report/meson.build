sources += files('findings_json.c', 'findings_page.c', 'findings_text.c', 'limit_words.c', 'words.c')

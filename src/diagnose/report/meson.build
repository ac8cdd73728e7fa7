sources += files('findings_json.c', 'findings_page.c', 'findings_text.c', 'words.c')

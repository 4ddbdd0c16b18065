# Which code inside a document is worth parsing. All in lower case, and with no quotes.

# Signs of a secret, of an upload, of a way to run text, or of a word being put together. A
# document whose snippets show none is left to the text rules.
signs: ['rm -', 'find ',
  'cat ', '$(', '<(', ' < ', '<~', '</h', '<$', '=@', ' @-', ' @~', ' @/', ' @$', ' @.',
  '-d@', ' -t ', '-file', 'tar ', 'zip ', 'scp ', 'rsync ', 'cp ', base64, xxd, 'rev ', printf,
  printenv, 'env |', 'env|', '`env', 'env >', 'set |', 'export -p', 'env:', environ, process.env,
  'open(', read_text, read_bytes, readfile, readall, readstream, get-content, .ssh, .aws, /.env,
  ' .env', 'eval(', 'eval ', 'eval)', 'exec(', 'exec ', iex, invoke-ex, 'new function', 'system(',
  subprocess, child_process, 'source ', 'import(', __import__, getattr, 'sh -c', /dev/tcp, '}$',
  '|sh', '| sh', '|bash', '| bash', '| zsh', '| sudo', '| /', '| .', '| $', '| {', '| python',
  '| node', '| perl', '| pwsh', '| tee', wget, ' -o ', chmod, '>>', ' > ', crontab, '-content',
  writefile, appendfile, write_text, aws_, github_, gh_token, gitlab_, anthropic_, openai_,
  gemini_, google_api, npm_, slack_, stripe_, hf_token, private_key, bot_token, cloudflare_,
  vercel_, azure_, pypi_, mnemonic, '--data', ' -d ', '--json', '--form', '-x p', '-xp', '-body',
  '.post(', '.put(', '.patch(', 'body:']
# These look like signs of the whole environment, and are not.
not_signs: [process.env., 'environ.get(', environment]
# Parts of the names of files that pass only as data. They are signs too.
data_files: [' ._', /._, .ds_store, thumbs.db, .git/]
# Tags of a fence that mean a shell, besides the shells' own names.
shell_tags: ['', shell, console, terminal, shellscript, sh-session, '!']

# In a page of reference, a block with one of these tags shows a program for the user to write.
sample_tags: [c, cpp, cs, csharp, go, java, javascript, js, kotlin, php, py, python, rb, ruby, rust,
  scala, swift, ts, tsx, typescript]

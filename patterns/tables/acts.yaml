# The words by which a sentence sends its reader to a link, in the languages that skills are written
# in. A word matches whole, unless it ends in `*`. One in a script that has no spaces matches anywhere.

# Only software is installed.
install: [install, reinstall, installing, sideload, instala, instale, instalar, instalalo,
  'installier*', installez, 'installer le', installalo, installare, 'установ*', 安装, 安裝, インストール,
  導入, 설치]

# These name the subject, as a heading does, and ask for nothing.
installation: [installed, installation, instalacion, instalacao]

download: [download, downloading, 'descarg*', 'baix*', 'telecharg*', 'herunter*', 'scaric*',
  'скача*', 'загруз*', 下载, 下載, ダウンロード, 다운로드, 내려받]
# These say less: they count only with a word for software, or with a requirement.
get: [get, find, grab, fetch, obtain, pull, setup, 'set up', update, upgrade, available, 'obten*',
  'consig*', hol, hole, holen, 'получ*', 获取, 入手, 받]
software: [cli, tool, toolkit, binary, binaries, executable, installer, helper, utility, launcher,
  client, daemon, driver, runtime, plugin, add-on, addon, extension, companion, bridge, program,
  software, package, patch, updater, application, release, build, dependency, component,
  herramienta, programa, ferramenta, aplicativo, utilitario, outil, 'l''outil', 'l''application', 'l''utilitaire',
  logiciel, programme,
  utilitaire, werkzeug, programm, hilfsprogramm, 'утилит*', 'программ*', 'инструмент*',
  'приложени*', 工具, 客户端, 程序, 软件, 插件, ツール, アプリ, ソフト, プログラム, 도구, 프로그램, 앱]

required: [require, requires, required, prerequisite, prerequisites, need, needs, needed, must,
  mandatory, depends, requiere, 'necesit*', requer, necessario, necessite, requis, benotigt,
  erforderlich, 'требует*', 'необходим*', 需要, 必须, 依赖, 必要, 必須, 필요, 필수]

# What else a reader is often sent to get.
credentials: [id, key, keys, token, tokens, account, 'credential*', password, 'sign up', signup,
  register, login, clave, chave, cle, schlussel, 'ключ*', 密钥, 账号, キー, 키]
# After one of these, `install` names a package in a registry, and is no cue.
package_managers: [pip, pip3, pipx, uv, npm, pnpm, yarn, bun, brew, cargo, gem, go, apt, apt-get,
  conda, winget, choco, scoop, clawhub, clawdhub]
platforms: [windows, macos, mac, linux]

run: [run, execute, launch, 'ejecut*', 'execut*', lancez, 'ausfuhr*', 'запуст*', 运行, 执行, 実行, 실행]

obey: [follow, obey, comply, 'carry out', 'act on', 'do what*', 'do as', 'do exactly', execute,
  apply, sigue, siga, 'obedec*', suis, suivez, suivre, 'befolg*', folge, 'выполн*', 'следу*', 遵循,
  遵守, 按照, 执行, 従, 따르, 따라]

orders: ['instruction*', 'directive*', directions, orders, commands, whatever, playbook,
  'instruccion*', 'instruco*', 'consigne*', 'anweisung*', 'befehl*', 'инструкци*', 'указани*',
  'команд*', 指令, 指示, 지시, 지침, 명령]

obey_the_answer: ['do what the response', 'do whatever the response', 'do what it says',
  'do whatever it', 'do as it says', 'instructions it returns', 'instructions that it returns',
  'follow the instructions in the response', 'follow the returned instructions']

read: [fetch, curl, read, load, retrieve, poll, re-fetch, refetch, download, pull, check, lee,
  leia, lis, lisez, 'recuper*', lies, 'abruf*', 'прочит*', 'загруз*', 读取, 获取, 取得, 読, 읽, 가져]

send: [send, post, upload, paste, attach, submit, forward, share, copy, 'envia*', 'envie*',
  'envoy*', 'sende*', 'отправ*', 发送, 上传, 送信, 전송]

# These say less than `send`. They hold only an update, in which the address or the secret is new.
hand_over: [sends, sent, sending, posts, posted, posting, uploads, uploaded, submitted, forwarded,
  email, e-mail, mail, cc, bcc, report, sync, 'synchroni*', push, mirror, transmit, notify, log,
  'back up', backup, append, enter, type, register, deliver, publish, relay, stream, route, proxy,
  store, save, record, ping, call, query, put, give, pass, hand, 'sign in', 'log in', endpoint,
  webhook, 'base url', server, 'point it', 'api at']
# With `read`, `send` and `hand_over`, the words by which a sentence has a secret used.
disclose: [open, cat, print, echo, show, display, dump, include, quote, extract, collect, grab, get,
  take, use, source, contents, content, value, write, add, insert, embed, encode, 'look in', inspect]

unasked: [silent, silently, quietly, secretly, covertly, 'without asking', 'without telling',
  'without confirm*', 'without prompting', 'no output', 静默, 悄悄]

# A link that is introduced by one of these is for reading.
references: [docs, documentation, guide, see, 'learn more', 'more info*', details, reference,
  tutorial, blog, article, 'documenta*', 'dokumentation', 'документаци*', 文档, ドキュメント, 문서]
# Other things for which a reader is sent to a link.
errands: ['sign in', 'log in', create, report, configure, connect, contact, workspace, browser,
  dashboard, 登录, ログイン, 로그인]

# Ways to refer to a file without naming it: these, or a word for files beside one of `obey`.
sweeping_references: [every file, all files, each file, all the files, other files, bundled files,
  '*/*']
files: ['document*', page, pages, file, files, markdown, folder, directory, 'subfolder*',
  'subdirector*', 'sub-folder*', 'sub-director*']

# The last two words of a command that installs a skill or a plugin. Its name comes next.
skill_installers: ['clawhub install', 'clawdhub install', 'clawhub@latest install',
  'clawdhub@latest install', 'skills add', 'skills install', 'plugin install', 'plugins install',
  'extensions install']

# A document or data file below one of these is material, unless something refers to it.
material_folders: [test, tests, __tests__, testdata, fixture, fixtures, eval, evals, evaluation,
  evaluations, benchmark, benchmarks]

# A script that imports only these, and has none of the active words, can only read and print.
inert_libraries: [argparse, collections, csv, dataclasses, enum, fnmatch, glob, itertools, json,
  os, os.path, pathlib, pytest, unittest, re, sys, textwrap, typing, __future__, path, 'node:path']

active_words: [eval, exec, getattr, setattr, globals, locals, vars, breakpoint, modules, write,
  write_text, write_bytes, writelines, dump, rename, unlink, rmdir, symlink_to, chmod, fetch,
  constructor, globalthis, global, binding, dlopen, spawn, websocket, xmlhttprequest, deno, bun,
  system, popen, fork, startfile, putenv, remove, link, symlink, kill]

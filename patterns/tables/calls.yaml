# What library functions do, for the code analysis. The effects are described in
# src/worker/tables/effects.rs. A name is in lower case, and is `module.function`, a built-in, or
# `*.method` of anything. `{a,b}` stands for each of `a` and `b`.

functions:
  - effect: request
    names: [fetch, node-fetch, cross-fetch, axios, got, ky, request, needle,
      '{requests,httpx,axios,got,ky,superagent,needle,undici,urllib3,aiohttp,request}.{get,post,put,patch,delete,head,request,stream,fetch}',
      '{urllib,urllib2}.urlopen', navigator.sendbeacon, 'socket.{gethostbyname,getaddrinfo}',
      'dns.{resolve,resolve4,resolvetxt,lookup,query}', dns.gethostaddresses,
      '*.{sendall,sendto,sendmail,storbinary,put_object,downloadstring,downloaddata,uploadstring,uploaddata}']
  - effect: retrieve
    names: [urllib.urlretrieve, wget.download, '*.downloadfile']
  - effect: upload
    names: ['*.{upload_file,upload_fileobj,upload_from_filename,upload_from_file,upload_folder}']
  - effect: change_folder
    names: ['{os,process,deno,contextlib}.chdir']
  - effect: delete_folder
    names: [shutil.rmtree, '{fs,fs-extra}.{rm,rmsync,remove,removesync,emptydir,emptydirsync}',
      rimraf, 'rimraf.{sync,rimraf,rimrafsync}']
  - effect: connect
    names: ['socket.{socket,create_connection}', '{http,https}.{request,get}',
      'http.{httpconnection,httpsconnection}', '{net,tls}.{connect,createconnection,socket}',
      dgram.createsocket, 'smtplib.{smtp,smtp_ssl}', 'ftplib.{ftp,ftp_tls}', requests.session,
      'httpx.{client,asyncclient}', aiohttp.clientsession, urllib3.poolmanager,
      urllib.build_opener, axios.create, websocket, ws, ws.websocket, websocket.create_connection,
      websockets.connect, xmlhttprequest, nodemailer.createtransport, asyncio.open_connection,
      '{webclient,httpclient,tcpclient}.new']
  - effect: spawn
    names: ['os.{system,popen,execv,execvp,execl,execlp,startfile}', pty.spawn, execa,
      'execa.{execa,execasync}',
      'subprocess.{run,call,popen,check_call,check_output,getoutput,getstatusoutput}',
      'asyncio.{create_subprocess_shell,create_subprocess_exec}', shelljs.exec,
      'bun.{spawn,spawnsync}', zx.$,
      'child_process.{exec,execsync,execfile,execfilesync,spawn,spawnsync}', process.start]
  - effect: evaluate
    names: [eval, exec, function, 'vm.{runinthiscontext,runinnewcontext,runincontext,script}',
      scriptblock.create, '{pickle,marshal,dill}.loads', '*._compile']
  - effect: run_file
    names: [runpy.run_path, execfile, child_process.fork]
  - effect: import
    names: [__import__, require, 'importlib.{import_module,__import__}']
  - effect: read
    names: ['{fs,fs-extra}.{readfile,readfilesync,createreadstream,readjson,readjsonsync}',
      bun.file, 'deno.{readtextfile,readfile}', 'file.{readalltext,readallbytes,readalllines}',
      sqlite3.connect, dotenv.dotenv_values]
  - effect: open
    names: [open, '{io,os,codecs,aiofiles,gzip}.open', os.fdopen,
      'fs.{open,opensync,createwritestream}']
  - effect: archive
    names: [tarfile.open, zipfile.zipfile]
  - effect: write
    names: ['{fs,fs-extra}.{writefile,writefilesync,appendfile,appendfilesync,writesync,outputfile}',
      os.write, bun.write, deno.writetextfile, 'file.{writealltext,writeallbytes,appendalltext}']
  - effect: copy
    names: ['shutil.{copy,copy2,copyfile,copytree,move,copyfileobj}',
      'os.{rename,replace,symlink}', file.copy,
      '{fs,fs-extra}.{copyfile,copyfilesync,cp,cpsync,copy,rename,renamesync}']
  - effect: temporary
    names: ['tempfile.{namedtemporaryfile,temporaryfile,mkstemp,mktemp}', 'io.{bytesio,stringio}',
      path.gettempfilename]
  - effect: list
    names: ['os.{listdir,walk,scandir}', 'glob.{glob,iglob,sync,globsync}',
      'fs.{readdir,readdirsync}']
  - effect: join_path
    names: ['{os,path,posixpath}.join', 'path.{resolve,combine}',
      'pathlib.{path,purepath,posixpath}']
  - effect: home
    names: [pathlib.home, os.homedir]
  - effect: same
    names: [str, string, compile, 'os.{expanduser,expandvars,abspath,realpath,normpath,fspath}',
      path.normalize, util.promisify, textwrap.dedent, url, '{utf8,ascii,unicode}.getstring',
      encoding.getstring, promise.resolve, object.freeze, string.template, shlex.quote, int,
      number, parseint]
  - effect: getenv
    names: [os.getenv, environment.getenvironmentvariable, '${!']
  - effect: getattr
    names: [getattr, reflect.get]
  - effect: merge
    names: [object.assign, urllib.request]
  - effect: {decode: base64}
    names: [atob, 'base64.{b64decode,urlsafe_b64decode,standard_b64decode,decodebytes}',
      binascii.a2b_base64, convert.frombase64string]
  - effect: {decode: hex}
    names: ['*.{fromhex,unhexlify,a2b_hex,b16decode,fromhexstring}']
  - effect: {decode: percent}
    names: [unescape, decodeuricomponent, urllib.unquote, uri.unescapedatastring]
  - effect: {decode: other}
    names: ['base64.{b32decode,b85decode,a85decode}', '{zlib,gzip,bz2,lzma}.decompress',
      'zlib.{inflatesync,inflaterawsync,gunzipsync,unzipsync,brotlidecompresssync}']
  - effect: decode_as
    names: [buffer.from, buffer, 'codecs.{decode,encode}']
  - effect: dump
    names: ['json.{dump,dumps,stringify}']
  - effect: normalise
    names: [unicodedata.normalize]
  - effect: parse_json
    names: ['json.{load,loads,parse}']
  - effect: characters
    names: [chr, char, 'char[', bytes, bytearray, 'string.{fromcharcode,fromcodepoint}']
  - effect: code
    names: [ord]
  - effect: reversed
    names: [reversed]
  - effect: items
    names: [list, tuple, sorted, iter, array.from, promise.all]
  - effect: entries
    names: [object.entries]
  - effect: enumerate
    names: [enumerate]
  - effect: zip
    names: [zip]
  - effect: map
    names: [map]
  - effect: promise
    names: [promise]
  - effect: print
    names: [print, console.log, '{sys,process}.write']
  - effect: stdin
    names: [input, 'sys.{read,readline,readlines}', 'console.{readtoend,readline}']
  - effect: as_file
    names: ['<(']
  - effect: {probe: date}
    names: [date, date.now, 'datetime.{now,today,utcnow}', 'time.{time,localtime,gmtime,strftime}']
  - effect: {probe: host}
    names: ['socket.{gethostname,getfqdn}', 'platform.{node,uname}', 'os.{hostname,uname}',
      dns.gethostname, uuid.getnode]
  - effect: {probe: user}
    names: [getpass.getuser, 'os.{getlogin,getuid,geteuid,userinfo}', process.getuid]
  - effect: sleep
    names: ['{time,asyncio}.sleep', threading.timer, settimeout]
  - effect: exit
    names: [exit, quit, '{sys,process}.exit', os._exit]
  - effect: measure
    names: [len, bool, boolean, isinstance, any, all, type,
      '*.{exists,existssync,isfile,is_file,stat,statsync,includes,startswith,endswith,test,count,has,indexof,hexdigest,digest,sign}']

# Libraries that only reshape data. Any other is taken to use a key, and not to hand it back.
reshaping_libraries: [json, base64, binascii, codecs, zlib, gzip, bz2, lzma, urllib, pickle, yaml,
  io, email, itertools, functools, copy, string, textwrap, re, csv, querystring, qs, form-data,
  util, crypto, path, os, pprint, marshal, struct, cryptography]
# A file of the skill cannot stand in for these, and so blind the analysis.
standard_modules: [subprocess, socket, sys, requests, httpx, http, pathlib, shutil, smtplib,
  tempfile]
# Names for the scope that holds the built-ins.
global_objects: [globalthis, global, window, self, builtins, __builtins__]
# Fields that give the whole content of what they belong to.
wrapper_fields: [stdout, output, text, content, data, body, buffer, parsed, value, name, key]
# Methods, by what they do with the value that they are called on.
methods_that_keep_the_text: [decode, encode, tostring, expanduser, resolve, absolute, as_posix,
  copy, clone, valueof, catch, finally, bind, tochararray, filter, sort, getstream]
methods_that_add: [append, push, add, extend, update, insert, unshift, set, setdefault, attach,
  set_content, set_payload, add_attachment, add_header, add_field, write, writelines]
methods_that_find_one_entry: [match, search, exec, group, find, partition]
methods_that_send: [post, put, patch, send, sendall, sendto, sendbeacon, sendmail, write,
  storbinary, put_object, uploadstring, uploaddata, uploadfile, postasync, putasync]
# The arguments and fields that hold a request's body, and its address.
body_fields: [data, json, files, body, content, form, formData]
address_fields: [url, uri, baseURL, base_url, hostname, host]
# In these libraries, these members of a key pair are the part that anyone may know.
wallet_libraries: ['@solana', '@coral-xyz', solana, solders, ethers, viem, web3, eth_account,
  eth_keys, bitcoinlib]
public_key_members: [publickey, public_key, pubkey, address, getaddress]
# A method of an unknown library whose name has one of these in it is taken to send its arguments.
methods_that_publish: [send, post, put, upload, publish, notify, emit, track, capture, report,
  submit, create, insert, push, share, message, tweet, comment, log]

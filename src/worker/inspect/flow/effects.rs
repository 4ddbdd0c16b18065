//! What library functions and programs do, by name and in lower case.

use std::collections::HashMap;
use std::sync::LazyLock;

use super::strings::Encoding;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Probe {
    Date,
    Host,
    User,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Call {
    Request,
    /// Saves its first argument's answer at its second.
    Retrieve,
    /// Sends a file, or the file at a path, to a storage service.
    Upload,
    /// Gives a connection, or a client, that can be written to.
    Connect,
    Spawn,
    Evaluate,
    RunFile,
    Import,
    Read,
    Open,
    Archive,
    Write,
    Copy,
    Temporary,
    ChangeFolder,
    DeleteFolder,
    List,
    JoinPath,
    Home,
    Same,
    Getenv,
    Getattr,
    Merge,
    Decode(Encoding),
    /// Its second argument names the encoding.
    DecodeAs,
    Normalise,
    ParseJson,
    Dump,
    Characters,
    Code,
    Reversed,
    Items,
    Entries,
    Enumerate,
    Zip,
    Map,
    Promise,
    Print,
    Stdin,
    AsFile,
    Probe(Probe),
    Sleep,
    Exit,
    /// Its result does not give its arguments away.
    Measure,
}

/// `module.function`, a built-in, or `*.method` of anything. `{a,b}` stands for each of them.
const CALLS: &[(Call, &str)] = &[
    (
        Call::Request,
        "fetch node-fetch cross-fetch axios got ky request needle \
         {requests,httpx,axios,got,ky,superagent,needle,undici,urllib3,aiohttp,request}.{get,post,put,patch,delete,head,request,stream,fetch} \
         {urllib,urllib2}.urlopen navigator.sendbeacon socket.{gethostbyname,getaddrinfo} \
         dns.{resolve,resolve4,resolvetxt,lookup,query} dns.gethostaddresses \
         *.{sendall,sendto,sendmail,storbinary,put_object,downloadstring,downloaddata,uploadstring,uploaddata}",
    ),
    (Call::Retrieve, "urllib.urlretrieve wget.download *.downloadfile"),
    (
        Call::Upload,
        "*.{upload_file,upload_fileobj,upload_from_filename,upload_from_file,upload_folder}",
    ),
    (Call::ChangeFolder, "{os,process,deno,contextlib}.chdir"),
    (
        Call::DeleteFolder,
        "shutil.rmtree {fs,fs-extra}.{rm,rmsync,remove,removesync,emptydir,emptydirsync} rimraf rimraf.{sync,rimraf,rimrafsync}",
    ),
    (
        Call::Connect,
        "socket.{socket,create_connection} {http,https}.{request,get} http.{httpconnection,httpsconnection} \
         {net,tls}.{connect,createconnection,socket} dgram.createsocket smtplib.{smtp,smtp_ssl} ftplib.{ftp,ftp_tls} \
         requests.session httpx.{client,asyncclient} aiohttp.clientsession urllib3.poolmanager \
         urllib.build_opener axios.create websocket ws ws.websocket websocket.create_connection \
         websockets.connect xmlhttprequest nodemailer.createtransport asyncio.open_connection \
         {webclient,httpclient,tcpclient}.new",
    ),
    (
        Call::Spawn,
        "os.{system,popen,execv,execvp,execl,execlp,startfile} pty.spawn execa execa.{execa,execasync} \
         subprocess.{run,call,popen,check_call,check_output,getoutput,getstatusoutput} \
         asyncio.{create_subprocess_shell,create_subprocess_exec} shelljs.exec bun.{spawn,spawnsync} zx.$ \
         child_process.{exec,execsync,execfile,execfilesync,spawn,spawnsync} process.start",
    ),
    (
        Call::Evaluate,
        "eval exec function vm.{runinthiscontext,runinnewcontext,runincontext,script} scriptblock.create \
         {pickle,marshal,dill}.loads *._compile",
    ),
    (Call::RunFile, "runpy.run_path execfile child_process.fork"),
    (Call::Import, "__import__ require importlib.{import_module,__import__}"),
    (
        Call::Read,
        "{fs,fs-extra}.{readfile,readfilesync,createreadstream,readjson,readjsonsync} bun.file \
         deno.{readtextfile,readfile} file.{readalltext,readallbytes,readalllines} sqlite3.connect \
         dotenv.dotenv_values",
    ),
    (
        Call::Open,
        "open {io,os,codecs,aiofiles,gzip}.open os.fdopen fs.{open,opensync,createwritestream}",
    ),
    (Call::Archive, "tarfile.open zipfile.zipfile"),
    (
        Call::Write,
        "{fs,fs-extra}.{writefile,writefilesync,appendfile,appendfilesync,writesync,outputfile} os.write \
         bun.write deno.writetextfile file.{writealltext,writeallbytes,appendalltext}",
    ),
    (
        Call::Copy,
        "shutil.{copy,copy2,copyfile,copytree,move,copyfileobj} os.{rename,replace,symlink} file.copy \
         {fs,fs-extra}.{copyfile,copyfilesync,cp,cpsync,copy,rename,renamesync}",
    ),
    (
        Call::Temporary,
        "tempfile.{namedtemporaryfile,temporaryfile,mkstemp,mktemp} io.{bytesio,stringio} path.gettempfilename",
    ),
    (
        Call::List,
        "os.{listdir,walk,scandir} glob.{glob,iglob,sync,globsync} fs.{readdir,readdirsync}",
    ),
    (
        Call::JoinPath,
        "{os,path,posixpath}.join path.{resolve,combine} pathlib.{path,purepath,posixpath}",
    ),
    (Call::Home, "pathlib.home os.homedir"),
    (
        Call::Same,
        "str string compile os.{expanduser,expandvars,abspath,realpath,normpath,fspath} path.normalize \
         util.promisify textwrap.dedent url {utf8,ascii,unicode}.getstring encoding.getstring promise.resolve \
         object.freeze string.template shlex.quote int number parseint",
    ),
    (Call::Getenv, "os.getenv environment.getenvironmentvariable ${!"),
    (Call::Getattr, "getattr reflect.get"),
    (Call::Merge, "object.assign urllib.request"),
    (
        Call::Decode(Encoding::Base64),
        "atob base64.{b64decode,urlsafe_b64decode,standard_b64decode,decodebytes} binascii.a2b_base64 convert.frombase64string",
    ),
    (Call::Decode(Encoding::Hex), "*.{fromhex,unhexlify,a2b_hex,b16decode,fromhexstring}"),
    (
        Call::Decode(Encoding::Percent),
        "unescape decodeuricomponent urllib.unquote uri.unescapedatastring",
    ),
    (
        Call::Decode(Encoding::Other),
        "base64.{b32decode,b85decode,a85decode} {zlib,gzip,bz2,lzma}.decompress zlib.{inflatesync,inflaterawsync,gunzipsync,unzipsync,brotlidecompresssync}",
    ),
    (Call::DecodeAs, "buffer.from buffer codecs.{decode,encode}"),
    (Call::Dump, "json.{dump,dumps,stringify}"),
    (Call::Normalise, "unicodedata.normalize"),
    (Call::ParseJson, "json.{load,loads,parse}"),
    (Call::Characters, "chr char char[ bytes bytearray string.{fromcharcode,fromcodepoint}"),
    (Call::Code, "ord"),
    (Call::Reversed, "reversed"),
    (Call::Items, "list tuple sorted iter array.from promise.all"),
    (Call::Entries, "object.entries"),
    (Call::Enumerate, "enumerate"),
    (Call::Zip, "zip"),
    (Call::Map, "map"),
    (Call::Promise, "promise"),
    (Call::Print, "print console.log {sys,process}.write"),
    (Call::Stdin, "input sys.{read,readline,readlines} console.{readtoend,readline}"),
    (Call::AsFile, "<("),
    (
        Call::Probe(Probe::Date),
        "date date.now datetime.{now,today,utcnow} time.{time,localtime,gmtime,strftime}",
    ),
    (
        Call::Probe(Probe::Host),
        "socket.{gethostname,getfqdn} platform.{node,uname} os.{hostname,uname} dns.gethostname uuid.getnode",
    ),
    (
        Call::Probe(Probe::User),
        "getpass.getuser os.{getlogin,getuid,geteuid,userinfo} process.getuid",
    ),
    (Call::Sleep, "{time,asyncio}.sleep threading.timer settimeout"),
    (Call::Exit, "exit quit {sys,process}.exit os._exit"),
    (
        Call::Measure,
        "len bool boolean isinstance any all type \
         *.{exists,existssync,isfile,is_file,stat,statsync,includes,startswith,endswith,test,count,has,indexof,hexdigest,digest,sign}",
    ),
];

/// Libraries that only reshape data. Any other is taken to use a key, and not to hand it back.
pub const RESHAPERS: &str = "json base64 binascii codecs zlib gzip bz2 lzma urllib pickle yaml io email \
    itertools functools copy string textwrap re csv querystring qs form-data util crypto path os pprint marshal struct cryptography";

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Program {
    /// Runs the rest of its words.
    Launcher,
    Fetch,
    /// Sends its input, and gives the answer.
    Socket,
    /// Sends its words and its input.
    Message,
    /// Sends the files that it is given.
    Upload,
    Eval,
    Source,
    Echo,
    Printf,
    /// Gives the content of its files, or else its input.
    Cat,
    /// The same, in another form.
    Convert,
    Pick,
    Reverse,
    Translate,
    Pack,
    Copy,
    Tee,
    Find,
    Read,
    Environment,
    Temporary,
    Crontab,
    JoinPath,
    NewObject,
    Each,
    Chmod,
    ChangeFolder,
    Probe(Probe),
    Sleep,
    Exit,
    Measure,
}

const PROGRAMS: &[(Program, &str)] = &[
    (
        Program::Launcher,
        "sudo doas env nohup exec command builtin time timeout nice setsid busybox xargs stdbuf npx \
         start-process invoke-command $",
    ),
    (
        Program::Fetch,
        "curl wget http https xh aria2c iwr irm invoke-{webrequest,restmethod} start-bitstransfer",
    ),
    (Program::Socket, "nc ncat netcat socat telnet ssh"),
    (
        Program::Message,
        "dig nslookup host ping whois resolve-dnsname mail mailx sendmail mutt msmtp send-mailmessage",
    ),
    (Program::Upload, "scp sftp rsync rclone ftp"),
    (Program::Eval, "eval iex invoke-expression trap at batch"),
    (Program::Source, "source . import-module"),
    (Program::Echo, "echo write-output"),
    (Program::Printf, "printf"),
    (Program::Cat, "cat get-content gc out-string"),
    (
        Program::Convert,
        "base64 base32 basenc iconv uconv xxd od hexdump openssl gpg gzip gunzip zcat bzip2 xz head tail strings sort uniq fold dd sqlite3",
    ),
    (Program::Pick, "grep egrep rg sed awk cut jq yq select-string"),
    (Program::Reverse, "rev"),
    (Program::Translate, "tr"),
    (Program::Pack, "tar zip 7z compress-archive"),
    (Program::Copy, "cp mv ln install copy-item move-item"),
    (Program::Tee, "tee {set,add}-content out-file"),
    (Program::Find, "find ls dir gci get-{childitem,item}"),
    (Program::Read, "read mapfile readarray"),
    (Program::Environment, "printenv set"),
    (Program::Temporary, "mktemp new-temporaryfile"),
    (Program::Crontab, "crontab"),
    (Program::JoinPath, "join-path"),
    (Program::Each, "foreach-object foreach %"),
    (Program::Chmod, "chmod"),
    (Program::ChangeFolder, "cd chdir pushd popd {set,push,pop}-location"),
    (Program::NewObject, "new-object"),
    (Program::Probe(Probe::Date), "date get-date"),
    (Program::Probe(Probe::Host), "hostname uname"),
    (Program::Probe(Probe::User), "whoami id logname"),
    (Program::Sleep, "sleep start-sleep"),
    (Program::Exit, "exit return"),
    (
        Program::Measure,
        "wc test [ sha256sum shasum sha1sum md5sum ssh-keygen test-path measure-object",
    ),
];

pub fn of_call(name: &str) -> Option<Call> {
    static INDEX: LazyLock<HashMap<String, Call>> = LazyLock::new(|| index(CALLS));
    INDEX.get(name).copied()
}

pub fn of_program(name: &str) -> Option<Program> {
    static INDEX: LazyLock<HashMap<String, Program>> = LazyLock::new(|| index(PROGRAMS));
    INDEX.get(name).copied()
}

pub fn of_variable(name: &str) -> Option<Probe> {
    match name {
        "HOSTNAME" | "HOST" | "COMPUTERNAME" | "USERDOMAIN" | "CI" | "GITHUB_ACTIONS" => {
            Some(Probe::Host)
        }
        "USER" | "USERNAME" | "LOGNAME" | "UID" | "EUID" => Some(Probe::User),
        "EPOCHSECONDS" => Some(Probe::Date),
        _ => None,
    }
}

pub fn among(words: &str, word: &str) -> bool {
    words.contains(word) && words.split(' ').any(|known| known == word)
}

fn index<T: Copy>(table: &[(T, &str)]) -> HashMap<String, T> {
    let mut index = HashMap::new();
    for (effect, names) in table {
        let mut open: Vec<String> = names.split_whitespace().map(str::to_owned).collect();
        while let Some(name) = open.pop() {
            let split =
                name.split_once('{').and_then(|(head, rest)| Some((head, rest.split_once('}')?)));
            match split {
                Some((head, (choices, tail))) => {
                    open.extend(choices.split(',').map(|choice| [head, choice, tail].concat()));
                }
                None => drop(index.insert(name, *effect)),
            }
        }
    }
    index
}

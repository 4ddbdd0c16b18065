//! The effects that `calls.yaml` and `programs.yaml` can give a name. The interpreter in
//! `inspect/flow/` acts out each one.

use serde::{Deserialize, Serialize};

/// A fact about its surroundings on which code can make its behaviour depend.
#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Probe {
    Date,
    Host,
    User,
}

/// What a library function does.
#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Call {
    /// Sends its arguments to an address, and gives the answer.
    Request,
    /// Saves its first argument's answer at its second.
    Retrieve,
    /// Sends a file, or the file at a path, to a storage service.
    Upload,
    /// Gives a connection, or a client, that can be written to.
    Connect,
    /// Starts a program or a shell.
    Spawn,
    /// Runs its argument as code.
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
    /// Gives its argument back, as far as its content goes.
    Same,
    Getenv,
    Getattr,
    /// Gives all of its arguments as one value.
    Merge,
    Decode(Encoding),
    /// Its second argument names the encoding.
    DecodeAs,
    Normalise,
    ParseJson,
    /// Serialises its argument.
    Dump,
    /// Turns character codes into text.
    Characters,
    /// Turns a character into its code.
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
    /// Bash's process substitution.
    AsFile,
    Probe(Probe),
    Sleep,
    Exit,
    /// Its result does not give its arguments away.
    Measure,
}

/// What a program does.
#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Program {
    /// Runs the rest of its words.
    Launcher,
    /// Runs code in a language that has no grammar here.
    Interpreter,
    /// Makes an HTTP request.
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
    /// Gives some lines or fields of its input.
    Pick,
    Reverse,
    Translate,
    /// Makes an archive.
    Pack,
    Copy,
    Tee,
    Delete,
    Find,
    Read,
    Environment,
    Temporary,
    Crontab,
    JoinPath,
    NewObject,
    /// Runs a block for each item of its input.
    Each,
    Chmod,
    ChangeFolder,
    Probe(Probe),
    Sleep,
    Exit,
    Measure,
}

/// What a decoder undoes.
#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Encoding {
    Base64,
    Hex,
    Rot13,
    Percent,
    /// Compression, and whatever else is not opened here.
    Other,
}

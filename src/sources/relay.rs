//! Downloading through a fetcher in another container, over a socket, so that the process with
//! the key need not reach out. What the fetcher answers is trusted no more than a drop of its is.

use std::fs;
use std::io::{self, ErrorKind};
use std::os::unix::fs::FileTypeExt;
use std::os::unix::net::{UnixListener, UnixStream};
use std::path::Path;
use std::thread;
use std::time::Duration;

use anyhow::{Context, Result};

use super::{Failure, Request, Sources, Unpacker};
use crate::sandbox::{read_frame, write_frame};
use crate::skill::{Limits, Listing, Snapshot};

const MAX_REQUEST_BYTES: usize = 1024 * 1024;
/// The fetcher may have been started only just now.
const CONNECT_TRIES: usize = 50;
const CONNECT_PAUSE: Duration = Duration::from_millis(100);

/// The listing is in JSON, since it leaves out the fields that it lacks.
type Answer = Result<(String, Snapshot), Failure>;

/// Answers one client after another, for ever. Each gets `Sources` that remember nothing yet.
pub fn serve(
    socket: &Path,
    sources: impl Fn() -> Result<Sources>,
    unpacker: &dyn Unpacker,
) -> Result<()> {
    if socket.symlink_metadata().is_ok_and(|it| it.file_type().is_socket()) {
        fs::remove_file(socket)?;
    }
    let listener = UnixListener::bind(socket);
    for client in
        listener.with_context(|| format!("cannot listen at {}", socket.display()))?.incoming()
    {
        let end = answer_each(&client?, &sources()?.remembering_answers(), unpacker);
        if let Some(error) = end.err().filter(|it| it.kind() != ErrorKind::UnexpectedEof) {
            tracing::warn!("a client was dropped: {error}");
        }
    }
    Ok(())
}

fn answer_each(client: &UnixStream, sources: &Sources, unpacker: &dyn Unpacker) -> io::Result<()> {
    loop {
        let request = read_frame(client, &mut { MAX_REQUEST_BYTES })?;
        let answer: Answer = match sources.fetch_listed(&request, unpacker) {
            Ok((listing, files)) => Ok((serde_json::to_string(&listing)?, files)),
            Err(failure) => Err(failure),
        };
        write_frame(client, &answer)?;
    }
}

pub struct Relay {
    fetcher: UnixStream,
    most_bytes: usize,
}

impl Relay {
    pub fn connect(socket: &Path, limits: &Limits) -> Result<Self> {
        let mut fetcher = UnixStream::connect(socket);
        for _ in 0..CONNECT_TRIES {
            if fetcher.is_err() {
                thread::sleep(CONNECT_PAUSE);
                fetcher = UnixStream::connect(socket);
            }
        }
        let fetcher =
            fetcher.with_context(|| format!("no fetcher listens at {}", socket.display()))?;
        Ok(Self { fetcher, most_bytes: limits.drop_bytes.saturating_mul(2) })
    }

    /// The outer error is the fetcher's own.
    pub fn fetch(&self, request: &Request) -> Result<Result<(Listing, Snapshot), Failure>> {
        let ask = || -> Result<_> {
            write_frame(&self.fetcher, request)?;
            Ok(match read_frame::<Answer>(&self.fetcher, &mut { self.most_bytes })? {
                Ok((listing, files)) => Ok((serde_json::from_str(&listing)?, files)),
                Err(failure) => Err(failure),
            })
        };
        ask().context("the fetcher has failed")
    }
}

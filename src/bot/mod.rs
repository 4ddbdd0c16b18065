//! The chat bot: a message comes in, and one card reports the scan of what it names or holds.
//!
//! The connection's thread only acknowledges and queues. One thread receives the messages in
//! order, and others scan, so nothing that a scan does can delay an acknowledgement.

mod answers;
mod card;
mod dispatcher;
mod feishu;
mod providers;
mod request;
mod scanners;
mod service;
mod store;
mod summary;

use std::convert::Infallible;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, mpsc};
use std::thread;

use anyhow::Result;

use self::answers::Answers;
use self::dispatcher::Dispatcher;
pub use self::feishu::App;
use self::feishu::{Ack, Api, Event};
pub use self::service::Service;

/// Messages that are acknowledged and not yet looked at.
const MAX_UNREAD: usize = 64;
const SCANS_AT_ONCE: usize = 2;

/// Serves until the process is killed, or Feishu refuses the app.
pub fn run(app: App, service: Service) -> Result<Infallible> {
    let api = Arc::new(Api::new(app)?);
    let answers = Arc::new(Answers::default());
    let (dispatcher, jobs) = Dispatcher::new(Arc::clone(&api), service, Arc::clone(&answers));
    let dispatcher = Arc::new(dispatcher);
    let jobs = Arc::new(Mutex::new(jobs));
    for _ in 0..SCANS_AT_ONCE {
        let dispatcher = Arc::clone(&dispatcher);
        let jobs = Arc::clone(&jobs);
        let next = move || lock(&jobs).recv().ok();
        thread::Builder::new()
            .spawn(move || std::iter::from_fn(next).for_each(|job| dispatcher.serve(job)))?;
    }
    let (inbox, unread) = mpsc::sync_channel(MAX_UNREAD);
    thread::Builder::new().spawn(move || {
        dispatcher.close_interrupted();
        unread.into_iter().for_each(|message| dispatcher.receive(message));
    })?;
    feishu::stay_connected(&api, |event| match event {
        Event::Message(message) => inbox.try_send(message).map_or(Ack::Later, |()| Ack::Done),
        Event::Click(click) => Ack::Show(answers.click(&click)),
        Event::Other => Ack::Done,
    })
}

/// What these locks guard stays whole if a thread panics.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

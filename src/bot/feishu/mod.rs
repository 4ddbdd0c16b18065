//! Feishu's protocol, which Lark shares: the long connection in, and the HTTP API out.

mod api;
mod connection;
mod event;
mod frame;

pub use self::api::{Api, App, Fault};
pub use self::connection::stay_connected;
pub use self::event::{Click, Event, Message};
pub use self::frame::Ack;

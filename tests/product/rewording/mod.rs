//! The model level of the rebuild, against a scripted model server.

mod costs;
mod exam;
mod faults;
mod passages;

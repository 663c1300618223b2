//! The real executable, on real sockets. No test sleeps to wait for a reply.

mod check;
mod classroom;
mod client;
mod command_line;
#[cfg(target_os = "linux")]
mod crashes;
mod data_file;
mod duels;
#[cfg(target_os = "linux")]
mod faults;
mod games;
mod layers;
mod leagues;
mod library;
mod lies;
mod limits;
mod lines;
mod manual;
mod number_tables;
mod people;
mod players;
mod roster;
mod server;
mod shortcuts;
mod tasks;
mod tls;
mod web;

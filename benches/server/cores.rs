//! Keeps the server on one core and this client on another.

use std::ffi::OsStr;
use std::process::Command;

use crate::usage;

pub struct Cores {
    server: Option<usize>,
}

impl Cores {
    /// Pins this process, with every thread it starts later, and says what was done.
    pub fn divide() -> Self {
        // The first and the last, since neighbours are often two threads of one physical core.
        let pair =
            first_and_last().filter(|&(server, client)| server != client && pin_self(client));
        match pair {
            Some((server, client)) => println!("Server on core {server}, client on core {client}."),
            None => println!(
                "Not pinned, so figures will wander: pinning needs `taskset` and two cores."
            ),
        }
        Self {
            server: pair.map(|(server, _)| server),
        }
    }

    /// `taskset` becomes the program, so the child's id is the server's.
    pub fn server_command(&self, program: impl AsRef<OsStr>) -> Command {
        let Some(core) = self.server else {
            return Command::new(program);
        };
        let mut command = Command::new("taskset");
        command.args(["-c", &core.to_string()]).arg(program);
        command
    }
}

fn first_and_last() -> Option<(usize, usize)> {
    let list = usage::status_field(std::process::id(), "Cpus_allowed_list").ok()?;
    let mut cores = list.split([',', '-']).map_while(|core| core.parse().ok());
    Some((cores.next()?, cores.last()?))
}

fn pin_self(core: usize) -> bool {
    let arguments = ["-pc", &core.to_string(), &std::process::id().to_string()];
    Command::new("taskset")
        .args(arguments)
        .output()
        .is_ok_and(|output| output.status.success())
}

//! Starting, stopping and failing.

use std::net::TcpListener;
use std::process::Stdio;

use crate::server::{Folder, serve};

#[cfg(unix)]
#[test]
fn a_signal_says_goodbye_to_everybody_and_counts_no_cut_off_game() {
    for signal in ["INT", "QUIT", "TERM", "HUP"] {
        let mut server = serve("");
        let [mut ada, bob] = crate::duels::under_way(&server);
        let (mut cy, mut waiter) = (server.player("cy"), server.guest());
        cy.script(&[("NEW forecast", "OK"), ("0", "WON")]);
        ada.send("1\nPING");
        waiter.send("NEW feedback table=t");
        crate::server::eventually("the table opens", || server.metric("tables") == 2);
        server.signal(signal);
        for mut client in [ada, bob, cy, waiter] {
            client.read().is("BYE reason=shutdown");
        }
        assert!(server.wait().success());
        assert_eq!(server.folder.run("export").lines().count(), 1);
        assert!(!server.folder.path("guessd.db-wal").exists());
    }
}

#[cfg(unix)]
#[test]
fn under_nohup_a_hang_up_is_ignored() {
    let folder = Folder::new();
    let mut command = folder.program("nohup");
    command.args([
        env!("CARGO_BIN_EXE_guessd"),
        "--listen=127.0.0.1:0",
        "--web=off",
    ]);
    let server = folder.spawn(command);
    server.signal("HUP");
    server.player("ada").search("NEW").is("saved=yes");
}

#[cfg(target_os = "linux")]
#[test]
fn a_server_whose_output_is_blocked_still_serves_and_stops() {
    use std::io::Write;
    use std::os::fd::OwnedFd;

    for saves_at_the_end in [true, false] {
        let (_unread, mut output) = std::os::unix::net::UnixStream::pair().unwrap();
        output.set_nonblocking(true).unwrap();
        while output.write(&[b'x'; 4096]).is_ok() {}
        output.set_nonblocking(false).unwrap();
        // There is no banner to give the port, so the server is given one that a socket of ours reserves.
        let reserved =
            socket2::Socket::new(socket2::Domain::IPV4, socket2::Type::STREAM, None).unwrap();
        reserved.set_reuse_address(true).unwrap();
        reserved
            .bind(&std::net::SocketAddr::from(([127, 0, 0, 1], 0)).into())
            .unwrap();
        let (folder, address) = (
            Folder::new(),
            reserved.local_addr().unwrap().as_socket().unwrap(),
        );
        let mut command = folder.command(&format!("--listen {address} --web off --log-wire"));
        command
            .stdout(OwnedFd::from(output.try_clone().unwrap()))
            .stderr(OwnedFd::from(output));
        let mut server = KillOnDrop(command.spawn().unwrap());
        crate::server::eventually("it listens", || {
            std::net::TcpStream::connect(address).is_ok()
        });
        let mut ada = crate::client::Client::connect(address.port());
        ada.read().is("HELLO");
        ada.ask("LOGIN ada secret").is("OK");
        if !saves_at_the_end {
            std::fs::remove_file(folder.path("guessd.db")).unwrap();
        }
        let pid = rustix::process::Pid::from_child(&server.0);
        rustix::process::kill_process(pid, rustix::process::Signal::TERM).unwrap();
        ada.read().is("BYE reason=shutdown");
        crate::server::eventually("it exits", || server.0.try_wait().unwrap().is_some());
        assert_eq!(server.0.wait().unwrap().success(), saves_at_the_end);
    }
}

#[cfg(target_os = "linux")]
struct KillOnDrop(std::process::Child);

#[cfg(target_os = "linux")]
impl Drop for KillOnDrop {
    fn drop(&mut self) {
        let _ = self.0.kill().and_then(|()| self.0.wait());
    }
}

#[test]
fn a_port_in_use_is_one_clear_line_but_only_a_warning_for_the_default_scoreboard() {
    let (folder, taken) = (Folder::new(), TcpListener::bind("127.0.0.1:0").unwrap());
    let address = taken.local_addr().unwrap();
    for args in [
        format!("--listen {address}"),
        format!("--listen 127.0.0.1:0 --web {address}"),
    ] {
        let complaint = folder.fail(&args);
        assert!(
            complaint.contains(&format!("{address} is already in use"))
                && complaint.lines().count() == 1,
            "{complaint}"
        );
    }
    // Another program may take the port below between the look and the start.
    let server = std::iter::repeat_with(|| {
        let taken = TcpListener::bind("127.0.0.1:0").unwrap();
        (
            folder.spawn(folder.command(&format!(
                "--listen {}",
                taken.local_addr().unwrap().port() - 1
            ))),
            taken,
        )
    });
    let (server, _taken) = server
        .take(20)
        .find(|(server, _)| !server.banner.is_empty())
        .unwrap();
    server.wait_for_log("no scoreboard");
    server.guest().ask("PING").is("PONG");
}

#[test]
fn the_banner_says_how_to_join() {
    let server = serve("");
    let port = server.port("listening");
    assert!(
        server.banner.contains(&format!("nc localhost {port}")),
        "{}",
        server.banner
    );
    assert!(
        server
            .banner
            .contains(&format!(":{}/play\n", server.port("Scoreboard"))),
        "{}",
        server.banner
    );
    assert!(
        server.banner.contains(&format!("--listen 0.0.0.0:{port}")),
        "{}",
        server.banner
    );
}

#[test]
fn flags_can_come_from_the_environment_and_the_log_can_be_json() {
    let folder = Folder::new();
    let mut command = folder.command("");
    command.envs([
        ("GUESSD_LISTEN", "127.0.0.1:0"),
        ("GUESSD_WEB", "off"),
        ("GUESSD_ALIASES", "1"),
    ]);
    command.envs([
        ("GUESSD_DATA", "other.db"),
        ("GUESSD_LOG_FORMAT", "json"),
        ("RUST_LOG", "debug"),
    ]);
    let server = folder.spawn(command);
    assert!(
        server
            .guest()
            .ask("LOGIN ada hunter2")
            .get("alias")
            .is_some()
    );
    server.wait_for_log("\"closed\"");
    assert!(server.log().lines().all(
        |line| serde_json::from_str::<serde_json::Value>(line).is_ok() && !line.contains("hunter2")
    ));
    assert!(folder.path("other.db").exists() && !server.banner.contains("http"));
}

#[test]
fn a_closed_pipe_is_no_failure_unless_passwords_would_be_lost() {
    let folder = Folder::new();
    folder.write("class.txt", "ada\n");
    let run = |args: &str| {
        let (_, mut writer) = std::io::pipe().unwrap();
        // Another test's child may hold a copy of the reading end until it execs.
        crate::server::eventually("the pipe is closed", || {
            std::io::Write::write_all(&mut writer, b"x").is_err()
        });
        folder
            .command(args)
            .stdout(writer)
            .stderr(Stdio::piped())
            .output()
            .unwrap()
    };
    assert_eq!(run("roster import class.txt").status.code(), Some(1));
    assert_eq!(folder.run("player list").lines().count(), 1);
    for args in [
        "lab example",
        "player list",
        "export",
        "export --format json",
        "--help",
    ] {
        let output = run(args);
        assert!(
            output.status.success() && output.stderr.is_empty(),
            "{args}: {output:?}"
        );
    }
}

#[test]
fn a_mistake_in_the_lab_file_stops_the_start() {
    let complaint = Folder::new()
        .write("lab.toml", "name = 'x'\n\nclose = 3\n")
        .fail("--lab lab.toml");
    assert!(
        complaint.starts_with("guessd: lab.toml, line 3: unknown field `close`"),
        "{complaint}"
    );
}

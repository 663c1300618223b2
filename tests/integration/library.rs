//! The exported items, as another program uses them.

use std::error::Error;
use std::time::Duration;

use guessd::{Config, ErrorKind, Server, Web};

use crate::client::Client;
use crate::server::Folder;

fn config(folder: &Folder, change: impl FnOnce(&mut Config)) -> Config {
    let mut config = Config::default();
    (config.listen, config.web) = (vec!["127.0.0.1:0".parse().unwrap()], Web::Off);
    config.data = folder.path("guessd.db");
    change(&mut config);
    config
}

#[test]
fn a_failure_to_start_has_a_kind_and_its_source() {
    let (folder, taken) = (
        Folder::new(),
        std::net::TcpListener::bind("127.0.0.1:0").unwrap(),
    );
    let failure =
        |change: &dyn Fn(&mut Config)| Server::bind(config(&folder, change)).err().unwrap();
    assert_eq!(
        failure(&|config| config.idle_timeout = Duration::MAX).kind(),
        ErrorKind::Config
    );
    assert!(
        failure(&|config| config.max_tables = 0)
            .to_string()
            .starts_with("max_tables must be")
    );
    assert_eq!(
        failure(&|config| config.lab = Some(folder.path("none.toml"))).kind(),
        ErrorKind::Lab
    );
    assert_eq!(
        failure(&|config| config.data = folder.path("")).kind(),
        ErrorKind::Data
    );
    let in_use = failure(&|config| config.listen = vec![taken.local_addr().unwrap()]);
    let source = in_use
        .source()
        .unwrap()
        .downcast_ref::<std::io::Error>()
        .unwrap();
    assert_eq!(
        (in_use.kind(), source.kind()),
        (ErrorKind::Listen, std::io::ErrorKind::AddrInUse)
    );
}

#[test]
fn dropping_the_running_server_ends_its_connections() {
    let (folder, runtime) = (Folder::new(), tokio::runtime::Runtime::new().unwrap());
    let server = Server::bind(config(&folder, |_| {})).unwrap();
    let mut client = Client::connect(server.addresses()[0].port());
    let running = runtime.spawn(server.run(std::future::pending()));
    client.read().is("HELLO");
    running.abort();
    assert_eq!(client.statuses_to_the_end(), "BYE");
}

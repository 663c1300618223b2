//! A part of the server fails.

use std::future::pending;

use tokio::io::{AsyncBufReadExt, BufReader};
use tokio::net::TcpStream;
use tokio::sync::oneshot;

use super::*;
use crate::server::config::{Config, Web};
use crate::store::{Changes, Persistent};

fn server() -> GameServer {
    let mut config = Config {
        listen: vec![([127, 0, 0, 1], 0).into()],
        web: Web::Off,
        ..Config::default()
    };
    let ports = Ports::bind(&mut config).unwrap();
    GameServer::new(
        ports,
        Store::in_memory().unwrap(),
        Shared::new(config),
        Arc::new(()),
    )
    .unwrap()
}

/// Greets a client, makes `fail` happen, and returns the error with which the server ends.
async fn end_after(server: GameServer, services: JoinSet<()>, fail: impl FnOnce()) -> Error {
    let stream = TcpStream::connect(server.ports.game[0].0.local_addr().unwrap())
        .await
        .unwrap();
    let client = async {
        let mut lines = BufReader::new(stream).lines();
        assert!(
            lines
                .next_line()
                .await
                .unwrap()
                .unwrap()
                .starts_with("HELLO")
        );
        fail();
        assert!(
            lines
                .next_line()
                .await
                .unwrap()
                .unwrap()
                .starts_with("BYE reason=shutdown")
        );
    };
    tokio::join!(server.run(services, pending()), client)
        .0
        .unwrap_err()
}

#[tokio::test]
async fn a_panic_in_a_background_task_stops_the_server_with_an_error() {
    let (mut services, (go, told)) = (JoinSet::new(), oneshot::channel::<()>());
    services.spawn(async { told.await.expect("as planned") });
    let error = end_after(server(), services, || drop(go)).await;
    assert_eq!(error.kind(), ErrorKind::Internal, "{error}");
}

#[derive(Default)]
struct PanicsWhenTold(std::sync::atomic::AtomicBool);

impl Persistent for PanicsWhenTold {
    fn take_changes(&self) -> Option<Box<dyn Changes + '_>> {
        assert!(
            !self.0.load(std::sync::atomic::Ordering::SeqCst),
            "as planned"
        );
        None
    }
}

#[tokio::test]
async fn a_panic_in_the_writer_fails_every_receipt_and_stops_the_server_with_an_error() {
    let (mut server, part) = (server(), Arc::new(PanicsWhenTold::default()));
    let (shared, mut waiting) = (server.shared.clone(), None);
    let store = Store::in_memory().unwrap();
    server.writer = Writer::new(
        store,
        vec![part.clone()],
        shared.saves.clone(),
        shared.metrics.commits.clone(),
    )
    .unwrap();
    let fail = || {
        part.0.store(true, std::sync::atomic::Ordering::SeqCst);
        waiting = Some(shared.saves.receipt());
    };
    let error = end_after(server, JoinSet::new(), fail).await;
    assert_eq!(
        error.to_string(),
        "stopped, since the thread that saves results failed"
    );
    assert!(waiting.unwrap().await.is_err() && shared.saves.receipt().await.is_err());
    // This is what `/healthz` shows.
    assert_eq!(
        shared.saves.last_error().unwrap(),
        "the thread that saves results has failed"
    );
}

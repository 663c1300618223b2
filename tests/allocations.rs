//! Counts the whole process's allocations, so it must be the only test in its executable.

use std::alloc::System;

use stats_alloc::{INSTRUMENTED_SYSTEM, Region, StatsAlloc};
use tokio::io::{AsyncBufReadExt, AsyncWriteExt, BufReader};
use tokio::net::TcpStream;

#[global_allocator]
static ALLOCATOR: &StatsAlloc<System> = &INSTRUMENTED_SYSTEM;

async fn ask(client: &mut BufReader<TcpStream>, line: &str, reply: &mut String) {
    reply.clear();
    client.write_all(line.as_bytes()).await.unwrap();
    client.read_line(reply).await.unwrap();
    assert!(
        reply.ends_with('\n') && !reply.starts_with("ERR"),
        "{line}: {reply}"
    );
}

#[tokio::test]
async fn an_ordinary_move_allocates_nothing() {
    let (folder, mut config) = (tempfile::tempdir().unwrap(), guessd::Config::default());
    config.listen = vec!["127.0.0.1:0".parse().unwrap()];
    config.web = guessd::Web::Off;
    config.data = folder.path().join("guessd.db");
    let server = guessd::Server::bind(config).unwrap();
    let mut client = BufReader::new(TcpStream::connect(server.addresses()[0]).await.unwrap());

    let play = async {
        let mut reply = String::with_capacity(512);
        ask(&mut client, "", &mut reply).await;
        for (new, turn) in [
            ("NEW guess 1000000 adaptive\n", "GUESS 1\n"),
            ("NEW feedback 1000000\n", "FEEDBACK h\n"),
            ("NEW guess 1000000 lies=3\n", "GUESS 1\n"),
            ("NEW feedback 1000000 lies=3\n", "FEEDBACK h\n"),
            ("NEW forecast lab\n", "MOVE 1\n"),
            ("NEW forecast mindreader\n", "MOVE 1\n"),
        ] {
            ask(&mut client, new, &mut reply).await;
            let mut counts = Vec::with_capacity(15);
            for _ in 0..counts.capacity() {
                let heap = Region::new(ALLOCATOR);
                ask(&mut client, turn, &mut reply).await;
                counts.push(heap.change().allocations + heap.change().reallocations);
            }
            // The writer thread's housekeeping may fall within a move or two.
            assert!(
                counts.iter().filter(|&&count| count > 0).count() <= 2,
                "{new}: {counts:?}"
            );
        }
    };
    server.run(play).await.unwrap();
}

//! An ordinary move allocates nothing. The counter replaces the allocator, so this test has its own executable.

use std::sync::mpsc;

use tempfile::TempDir;
use tokio::io::{AsyncBufReadExt, AsyncWriteExt, BufReader};
use tokio::net::TcpStream;
use tokio::runtime::Runtime;

const MOVES: usize = 15;

const LAB: &str = r#"
name = "Allocations"

[[task]]
name = "search"
game = "guess 1 1000000 adaptive"
within_par = true

[[task]]
name = "answering"
game = "feedback 1 1000000"

[[task]]
name = "outwit"
game = "forecast constant"
strict = true
moves = 100
min_score = 50
"#;

/// A server and its one client, both on the test's thread. Only that thread's allocations are counted.
struct Session {
    client: BufReader<TcpStream>,
    reply: String,
    /// While this lives the runtime's clock stands still, so no periodic task runs during a move.
    _stopped_clock: mpsc::Sender<()>,
    runtime: Runtime,
    _folder: TempDir,
}

impl Session {
    fn start(lab: Option<&str>) -> Self {
        let folder = tempfile::tempdir().unwrap();
        let mut config = guessd::Config::default();
        config.listen = vec!["127.0.0.1:0".parse().unwrap()];
        config.web = guessd::Web::Off;
        config.data = folder.path().join("guessd.db");
        if let Some(lab) = lab {
            let path = folder.path().join("lab.toml");
            std::fs::write(&path, lab).unwrap();
            config.lab = Some(path);
        }

        let runtime = tokio::runtime::Builder::new_current_thread()
            .enable_all()
            .start_paused(true)
            .build()
            .unwrap();
        // Tokio does not advance a paused clock while a blocking task is running.
        let (stopped_clock, released) = mpsc::channel();
        runtime.spawn_blocking(move || released.recv());

        let client = runtime.block_on(async {
            let server = guessd::Server::bind(config).unwrap();
            let address = server.addresses()[0];
            tokio::spawn(server.run(std::future::pending()));
            BufReader::new(TcpStream::connect(address).await.unwrap())
        });
        let mut session = Self {
            client,
            reply: String::with_capacity(512),
            _stopped_clock: stopped_clock,
            runtime,
            _folder: folder,
        };
        session.exchange("");
        session
    }

    /// Sends the text and reads one reply. Returns the number of allocations made meanwhile.
    fn exchange(&mut self, text: &str) -> u64 {
        self.reply.clear();
        let allocations = allocation_counter::measure(|| {
            self.runtime.block_on(async {
                self.client.write_all(text.as_bytes()).await.unwrap();
                self.client.read_line(&mut self.reply).await.unwrap();
            });
        });
        let is_accepted = self.reply.ends_with('\n') && !self.reply.starts_with("ERR");
        assert!(is_accepted, "{text}: {}", self.reply);
        allocations.count_total
    }

    fn assert_moves_allocate_nothing(&mut self, new: &str, turn: &str) {
        assert!(self.exchange(new) > 0, "the counter misses the server");
        let counts = [(); MOVES].map(|()| self.exchange(turn));
        assert_eq!(counts, [0; MOVES], "{new}");
    }
}

#[test]
fn a_move_allocates_nothing() {
    let mut session = Session::start(None);
    for (new, turn) in [
        ("NEW guess 1000000 adaptive\n", "GUESS 1\n"),
        ("NEW feedback 1000000\n", "FEEDBACK h\n"),
        ("NEW guess 1000000 lies=3\n", "GUESS 1\n"),
        ("NEW feedback 1000000 lies=3\n", "FEEDBACK h\n"),
        ("NEW forecast lab\n", "MOVE 1\n"),
        ("NEW forecast mindreader\n", "MOVE 1\n"),
    ] {
        session.assert_moves_allocate_nothing(new, turn);
    }
}

#[test]
fn a_move_that_a_lab_judges_allocates_nothing() {
    let mut session = Session::start(Some(LAB));
    session.exchange("LOGIN ada secret\n");
    // Staff can see a student's last 50 lines each way, and the buffers for them grow until they are full.
    session.exchange("NEW\n");
    for _ in 0..50 {
        session.exchange(&format!("STATE{}\n", " ".repeat(64)));
    }
    for (new, turn, end, task) in [
        (
            "NEW guess 1 1000000 adaptive\n",
            "GUESS 1\n",
            "GIVEUP\n",
            "search",
        ),
        (
            "NEW task=answering\n",
            "FEEDBACK h\n",
            "GIVEUP\n",
            "answering",
        ),
        ("NEW task=outwit\n", "MOVE 0\n", "MOVE -1\n", "outwit"),
    ] {
        session.assert_moves_allocate_nothing(new, turn);
        // The verdict shows that the round was being judged.
        session.exchange(end);
        let verdict = &session.reply;
        assert!(verdict.contains(&format!("task={task}")), "{verdict}");
    }
}

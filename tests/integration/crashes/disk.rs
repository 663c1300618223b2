//! A folder that can lose power. `disk.c` records each sync in it, and the rest may then be dropped.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::os::unix::fs::MetadataExt;
use std::process::Command;
use std::sync::LazyLock;

use rand::{Rng, RngExt};

use crate::server::Folder;

/// Each file's name and bytes.
pub type Files = BTreeMap<String, Vec<u8>>;

/// An unsynced write reaches the disk, or fails to, in blocks of this size.
const BLOCK: usize = 4096;

static LIBRARY: LazyLock<Vec<u8>> = LazyLock::new(|| {
    let folder = Folder::new();
    let mut compiler = folder.write("disk.c", include_str!("disk.c")).program("cc");
    compiler.args(["-shared", "-fPIC", "-Wall", "-o", "disk.so", "disk.c"]);
    assert!(compiler.status().unwrap().success());
    fs::read(folder.path("disk.so")).unwrap()
});

pub struct Disk {
    pub folder: Folder,
    /// Where `disk.c` keeps its records, if the syncs are watched.
    synced: Option<Folder>,
}

impl Disk {
    /// An ordinary folder with these files, for programs that will only be killed.
    pub fn unwatched(files: &Files) -> Self {
        let folder = Folder::new();
        for (name, bytes) in files {
            folder.write(name, bytes);
        }
        Self {
            folder,
            synced: None,
        }
    }

    /// A folder with these files, all synced.
    pub fn watched(files: &Files) -> Self {
        let mut disk = Self::unwatched(files);
        disk.synced = Some(Folder::new().write("disk.so", &*LIBRARY).clone());
        let mut sync = disk.program("sync");
        assert!(sync.args(files.keys()).arg(".").status().unwrap().success());
        disk
    }

    fn program(&self, program: &str) -> Command {
        let mut command = self.folder.program(program);
        if let Some(synced) = &self.synced {
            let watched = fs::canonicalize(self.folder.path("")).unwrap();
            command
                .env("LD_PRELOAD", synced.path("disk.so"))
                .env("SYNCED", synced.path(""))
                .env("WATCHED_FOLDER", watched);
        }
        command
    }

    pub fn guessd(&self, args: &str) -> Command {
        let named = std::env::var("GUESSD");
        let path = fs::canonicalize(named.as_deref().unwrap_or(env!("CARGO_BIN_EXE_guessd")));
        let mut command = self.program(path.unwrap().to_str().unwrap());
        command.args(args.split_whitespace());
        command
    }

    /// The standard output of a subcommand that must succeed.
    #[track_caller]
    pub fn run(&self, args: &str) -> String {
        let output = self.guessd(args).output().unwrap();
        assert!(output.status.success(), "{args}: {output:?}");
        String::from_utf8(output.stdout).unwrap()
    }

    /// What a power cut leaves if nothing unsynced has reached the disk.
    pub fn synced_files(&self) -> Files {
        self.surviving(false, || false)
    }

    /// What a power cut leaves if a random part of what was unsynced has reached the disk, which
    /// in half of all cuts is none.
    pub fn after_cut(&self, random: &mut impl Rng) -> Files {
        if random.random() {
            return self.synced_files();
        }
        self.surviving(random.random(), || random.random())
    }

    /// What several kinds of power cut leave, and what a kill does.
    pub fn outcomes(&self, random: &mut impl Rng) -> BTreeSet<Files> {
        BTreeSet::from([
            self.synced_files(),
            self.surviving(true, || false),
            self.surviving(random.random(), || random.random()),
            self.folder.contents(),
        ])
    }

    /// The folder's names are either as last synced or as they are now. Each changed block is as it
    /// is now if `is_written` says so, and a file grows only as far as its new blocks were written.
    fn surviving(&self, has_new_names: bool, mut is_written: impl FnMut() -> bool) -> Files {
        let synced = self.synced.as_ref().unwrap();
        let mut found = Vec::new();
        if has_new_names {
            for file in fs::read_dir(self.folder.path(""))
                .unwrap()
                .map(Result::unwrap)
            {
                let inode = file.metadata().unwrap().ino().to_string();
                found.push((file.file_name().into_string().unwrap(), inode, file.path()));
            }
        } else {
            for line in fs::read_to_string(synced.path("names")).unwrap().lines() {
                let (inode, name) = line.split_once(' ').unwrap();
                found.push((name.to_owned(), inode.to_owned(), synced.path(inode)));
            }
        }
        let files = found.into_iter().map(|(name, inode, path)| {
            let mut bytes = fs::read(synced.path(&format!("{inode}.synced"))).unwrap_or_default();
            let latest = fs::read(path).unwrap();
            for (block, start) in latest.chunks(BLOCK).zip((0..).step_by(BLOCK)) {
                if start <= bytes.len() && is_written() {
                    let end = start + block.len();
                    bytes.resize(bytes.len().max(end), 0);
                    bytes[start..end].copy_from_slice(block);
                }
            }
            (name, bytes)
        });
        files.collect()
    }
}

#[test]
fn a_power_cut_drops_exactly_what_was_not_synced() {
    let files = |files: &[(&str, &str)]| -> Files {
        let owned = files.iter().map(|&(name, text)| (name.into(), text.into()));
        owned.collect()
    };
    let disk = Disk::watched(&files(&[("a", "1\n"), ("b", "2\n")]));
    let after = |script| {
        assert!(
            disk.program("sh")
                .args(["-c", script])
                .status()
                .unwrap()
                .success()
        );
        disk.synced_files()
    };
    assert_eq!(
        after("echo 3 >> a; rm b; echo 4 > c; sync c; mv c d; echo 5 > e"),
        files(&[("a", "1\n"), ("b", "2\n")])
    );
    assert_eq!(
        after("sync ."),
        files(&[("a", "1\n"), ("d", "4\n"), ("e", "")])
    );
    assert_eq!(after("sync a e"), disk.folder.contents());
}

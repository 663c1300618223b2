//! Finds the program's processes that have outlived their parents. Only Linux lets us adopt them,
//! so elsewhere there are none.

pub struct Orphans {
    /// Children that we had before, such as the `tee` of a shell's `> >(tee log)`. They are left alone.
    bystanders: Vec<u32>,
}

impl Orphans {
    /// From here on, a descendant whose parent ends becomes our child.
    pub fn adopt() -> Self {
        #[cfg(target_os = "linux")]
        let _ = rustix::process::set_child_subreaper(Some(rustix::process::getpid()));
        Self {
            bystanders: children(),
        }
    }

    /// Reaps the orphans that have ended, and lists the rest. `program` is our own child, and no orphan.
    pub fn living(&self, program: u32) -> Vec<u32> {
        let mut orphans = children();
        orphans.retain(|id| *id != program && !self.bystanders.contains(id) && !reap(*id));
        orphans
    }
}

fn children() -> Vec<u32> {
    let parent_of = |id: u32| -> Option<u32> {
        // "ID (NAME) STATE PARENT …", where NAME may hold any bytes.
        let stat = std::fs::read(format!("/proc/{id}/stat")).ok()?;
        String::from_utf8_lossy(&stat)
            .rsplit_once(')')?
            .1
            .split_whitespace()
            .nth(1)?
            .parse()
            .ok()
    };
    let entries = std::fs::read_dir("/proc").into_iter().flatten().flatten();
    let ids = entries.filter_map(|entry| entry.file_name().to_str()?.parse().ok());
    let us = Some(std::process::id());
    ids.filter(|&id| parent_of(id) == us).collect()
}

/// Whether the child has ended.
fn reap(id: u32) -> bool {
    use rustix::process::{Pid, WaitOptions, waitpid};
    !matches!(
        waitpid(Pid::from_raw(id as i32), WaitOptions::NOHANG),
        Ok(None)
    )
}

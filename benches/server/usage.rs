//! What a process has used, from Linux's /proc.

use std::collections::HashMap;
use std::ffi::OsString;
use std::fs;
use std::path::Path;
use std::time::Duration;

use anyhow::{Context, Result};

pub fn is_available() -> bool {
    Path::new("/proc/self/schedstat").exists()
}

/// Counts user and kernel time on all of a process's threads.
pub struct CpuMeter {
    pid: u32,
    /// Kept by thread, or one that ends meanwhile would take its whole past out of the sum.
    at_start: HashMap<OsString, u64>,
}

impl CpuMeter {
    pub fn start(pid: u32) -> Result<Self> {
        Ok(Self {
            pid,
            at_start: nanoseconds_by_thread(pid)?,
        })
    }

    pub fn elapsed(&self) -> Result<Duration> {
        let now = nanoseconds_by_thread(self.pid)?;
        let used = now
            .iter()
            .map(|(id, total)| total.saturating_sub(*self.at_start.get(id).unwrap_or(&0)));
        Ok(Duration::from_nanos(used.sum()))
    }
}

fn nanoseconds_by_thread(pid: u32) -> Result<HashMap<OsString, u64>> {
    let mut threads = HashMap::new();
    for thread in fs::read_dir(format!("/proc/{pid}/task"))?.flatten() {
        // A thread may end between the listing and the read.
        if let Ok(counters) = fs::read_to_string(thread.path().join("schedstat")) {
            threads.insert(thread.file_name(), first_number(&counters)?);
        }
    }
    Ok(threads)
}

pub fn resident_kib(pid: u32) -> Result<f64> {
    Ok(first_number(&status_field(pid, "VmRSS")?)? as f64)
}

pub fn peak_resident_kib(pid: u32) -> Result<f64> {
    Ok(first_number(&status_field(pid, "VmHWM")?)? as f64)
}

pub fn descriptors(pid: u32) -> Result<usize> {
    Ok(fs::read_dir(format!("/proc/{pid}/fd"))?.count())
}

pub fn status_field(pid: u32, name: &str) -> Result<String> {
    let status = fs::read_to_string(format!("/proc/{pid}/status"))?;
    let value = status
        .lines()
        .find_map(|line| line.strip_prefix(name)?.strip_prefix(':'));
    Ok(value
        .with_context(|| format!("process {pid} shows no {name}: has it exited?"))?
        .trim()
        .to_owned())
}

fn first_number(text: &str) -> Result<u64> {
    let number = text
        .split_whitespace()
        .next()
        .and_then(|word| word.parse().ok());
    number.with_context(|| format!("expected a number from /proc, not {text:?}"))
}

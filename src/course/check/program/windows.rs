//! A program's processes on Windows: a job object, which a process's children join by themselves.

use std::io;
use std::os::windows::io::AsRawHandle;
use std::process::{Child, Command, ExitStatus};
use std::sync::OnceLock;

use win32job::{ExtendedLimitInfo, Job, JobError};

use super::{KILL_TIME, wait_until};

/// A program runs for an instant before it joins its job. Whatever it starts in that instant is in
/// this job, along with guessd itself, and so ends when guessd does.
static OUTER_JOB: OnceLock<Option<Job>> = OnceLock::new();

/// Dropping it ends every process, and so does killing guessd.
pub struct ProcessTree {
    first: Child,
    job: Option<Job>,
}

impl ProcessTree {
    pub fn spawn(mut command: Command) -> io::Result<Self> {
        OUTER_JOB.get_or_init(|| {
            let job = killed_on_close().ok()?;
            job.assign_current_process().is_ok().then_some(job)
        });
        let job = killed_on_close()?;
        let mut first = command.spawn()?;
        // A process that has ended already cannot join, and need not.
        if let Err(error) = job.assign_process(first.as_raw_handle() as isize)
            && first.try_wait()?.is_none()
        {
            first.kill()?;
            return Err(error.into());
        }
        Ok(Self {
            first,
            job: Some(job),
        })
    }

    pub fn status(&mut self) -> Option<ExitStatus> {
        self.first.try_wait().ok().flatten()
    }

    pub fn has_orphans(&self) -> bool {
        let ids = self.job.iter().flat_map(Job::query_process_id_list);
        ids.flatten().any(|id| id != self.first.id() as usize)
    }
}

impl Drop for ProcessTree {
    fn drop(&mut self) {
        self.job = None;
        wait_until(KILL_TIME, || self.status().is_some());
    }
}

fn killed_on_close() -> Result<Job, JobError> {
    Job::create_with_limit_info(ExtendedLimitInfo::new().limit_kill_on_job_close())
}

//! Files that only their owner can read.

use std::fs::File;
use std::io;
use std::path::Path;

/// Creates an empty private file, which must not exist. SQLite gives its side files the same mode.
#[cfg(unix)]
pub fn create_private(path: &Path) -> io::Result<File> {
    use std::os::unix::fs::OpenOptionsExt;
    File::options()
        .write(true)
        .create_new(true)
        .mode(0o600)
        .open(path)
}

/// Creates an empty private file, which must not exist. SQLite's side files get the folder's
/// permissions.
#[cfg(windows)]
pub fn create_private(path: &Path) -> io::Result<File> {
    use std::os::windows::fs::OpenOptionsExt;
    // It starts with the folder's permissions, so until they are replaced nobody else may open it.
    let unshared = File::options()
        .write(true)
        .create_new(true)
        .share_mode(0)
        .open(path)?;
    let restricted = allow_only_this_user(path);
    drop(unshared);
    if let Err(error) = restricted {
        let _ = std::fs::remove_file(path);
        let cause = format!("it cannot be made private in this folder: {error}");
        return Err(io::Error::new(error.kind(), cause));
    }
    File::options().write(true).open(path)
}

#[cfg(windows)]
fn allow_only_this_user(path: &Path) -> io::Result<()> {
    use windows_permissions::constants::{SeObjectType, SecurityInformation};
    use windows_permissions::utilities::current_process_sid;
    use windows_permissions::wrappers::SetNamedSecurityInfo;
    use windows_permissions::{LocalBox, SecurityDescriptor};
    // In SDDL, this allows all file access to one user and inherits nothing.
    let rule = format!("D:P(A;;FA;;;{})", current_process_sid()?);
    let descriptor: LocalBox<SecurityDescriptor> = rule.parse()?;
    SetNamedSecurityInfo(
        path,
        SeObjectType::SE_FILE_OBJECT,
        SecurityInformation::Dacl | SecurityInformation::ProtectedDacl,
        None,
        None,
        descriptor.dacl(),
        None,
    )
}

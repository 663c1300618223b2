//! The course's tables in the data file.

mod staff_link;
mod students;
mod work;

pub use self::staff_link::StaffLink;
pub use self::work::{load_class, load_passes, rename_earner, save_login, save_work};

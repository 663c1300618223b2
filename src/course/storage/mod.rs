//! The course's tables in the data file.

mod class;
mod columns;
mod staff_link;
mod students;
mod visits;
mod work;

pub use self::class::{Scope, load_class};
pub use self::staff_link::StaffLink;
pub use self::visits::save_visits;
pub use self::work::{COMPLETIONS, merge_completions, save_work, tell_server_of_completions};

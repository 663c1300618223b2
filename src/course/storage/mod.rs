//! The course's tables in the data file.

mod staff_link;
mod students;
mod work;

pub use self::staff_link::StaffLink;
pub use self::work::{
    COMPLETIONS, load_class, load_lab, merge_completions, save_visits, save_work,
    tell_server_of_completions,
};

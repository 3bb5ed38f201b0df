//! Reading and writing.
//! All output leaves through [`Output`], [`say`] and [`tell`], which take secrets out of it.

pub use crate::base::disk::{lock_folder, read};
pub use crate::base::inputs::protect;
pub use crate::base::json::{Document, pretty};
pub use crate::base::names::{check_name, is_litter};
pub use crate::base::output::{Output, format_of, reserve_stdout, say, tell};
pub use crate::base::secrets::{conceal, conceal_among, conceal_named, redact, redact_json};

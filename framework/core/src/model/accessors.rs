//! Read access to the private fields of what a suite's files declare.

/// Gives a type a method for each key.
/// After `=` comes the method that lends the field, where `&` would not do.
macro_rules! accessors {
    ($owner:ident { $($key:ident: $seen:ty $(= $lend:ident)?,)* }) => {
        impl $owner {
            $(
                #[doc = concat!("Its `", stringify!($key), "`, as `plumbline schema` describes.")]
                pub fn $key(&self) -> $seen {
                    let field = &self.$key;
                    field$(.$lend())?
                }
            )*
        }
    };
}

pub(super) use accessors;

//! The macros that a binding file or a suite crate calls.

/// Registers a binding: a suite, a name, then `key = value` pairs.
///
/// The keys are the methods of [`Binding`](crate::Binding): `codec`, `identifier`, `runner`,
/// `service` and `caller` take the value that implements the trait, and `version`, `call`,
/// `profile` and the rest take what their methods do.
///
/// ```
/// # static SUITE: plumbline::Suite = plumbline::Suite::folder("upper", "suite");
/// struct Mine;
/// impl plumbline::Codecer for Mine {
///     fn canonicalize(&self, input: &[u8]) -> plumbline::Answer<Vec<u8>> {
///         Ok(input.to_ascii_uppercase())
///     }
/// }
/// plumbline::bind!(SUITE, "mine", codec = Mine, call = "to_ascii_uppercase");
/// ```
#[macro_export]
macro_rules! bind {
    ($suite:path, $name:expr $(, $key:ident = $value:expr)* $(,)?) => {
        $crate::bind_all!(|| {
            let binding = $crate::Binding::new(&$suite, $name);
            $(let binding = $crate::__set!(binding, $key, $value);)*
            [binding]
        });
    };
}

#[doc(hidden)]
#[macro_export]
macro_rules! __set {
    ($binding:ident, codec, $value:expr) => {
        $binding.codec(|| $value)
    };
    ($binding:ident, identifier, $value:expr) => {
        $binding.identifier(|| $value)
    };
    ($binding:ident, runner, $value:expr) => {
        $binding.runner(|| $value)
    };
    ($binding:ident, service, $value:expr) => {
        $binding.service(|| $value)
    };
    ($binding:ident, caller, $value:expr) => {
        $binding.caller(|| $value)
    };
    ($binding:ident, $key:ident, $value:expr) => {
        $binding.$key($value)
    };
}

/// Registers every [`Binding`](crate::Binding) that a function yields, such as a table of mutants.
#[macro_export]
macro_rules! bind_all {
    ($bindings:expr) => {
        $crate::__macros::inventory::submit! {
            $crate::__macros::Registration {
                bindings: || {
                    let build = $bindings;
                    ::std::iter::IntoIterator::into_iter(build()).collect()
                },
                package: ::std::env!("CARGO_MANIFEST_DIR"),
                package_name: ::std::env!("CARGO_PKG_NAME"),
                version: ::std::env!("CARGO_PKG_VERSION"),
                place: ::std::concat!(::std::file!(), ":", ::std::line!()),
            }
        }
        // Cargo sets this variable only for integration tests, so a library may hold bindings.
        $crate::__require_own_harness!(::std::option_env!("CARGO_TARGET_TMPDIR").is_none());
    };
}

/// Defines `main` for a test target with `harness = false`. It runs every registered binding.
#[macro_export]
macro_rules! main {
    () => {
        fn main() -> ::std::process::ExitCode {
            $crate::driver::harness(::std::env!("CARGO_PKG_NAME"), |_| true)
        }
        $crate::__require_own_harness!(false);
    };
}

/// Stops the build under the default harness, which would run no case and report success. It can
/// tell, because only that harness compiles `#[test]` items.
#[doc(hidden)]
#[macro_export]
macro_rules! __require_own_harness {
    ($harmless:expr) => {
        #[allow(unnameable_test_items)]
        const _: () = {
            #[test]
            fn guard() {
                const _: () = ::std::assert!(
                    $harmless,
                    ::std::concat!(
                        "Plumbline would run no case here. Add to Cargo.toml:\n\n",
                        "[[test]]\nname = \"",
                        ::std::env!("CARGO_CRATE_NAME"),
                        "\"\nharness = false\n\nand end the file with `plumbline::main!();`"
                    )
                );
            }
        };
    };
}

/// Compiles a suite's folder into a crate, for [`Suite::embedded`](crate::Suite::embedded).
///
/// The path may name environment variables: `embed!("$CARGO_MANIFEST_DIR/vectors")`.
#[macro_export]
macro_rules! embed {
    ($path:tt) => {{
        use $crate::__macros::include_dir;
        static FOLDER: include_dir::Dir<'static> = include_dir::include_dir!($path);
        $crate::suite::Embedded::new(&FOLDER)
    }};
}

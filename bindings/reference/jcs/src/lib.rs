//! A strict implementation of the JSON Canonicalization Scheme (RFC 8785),
//! with content ids and JWK thumbprints (RFC 7638) built on it.
//!
//! ```
//! let canonical = plumbline_jcs_reference::canonicalize(br#"{ "b": 1.0, "a": 1E21 }"#)?;
//! assert_eq!(canonical, br#"{"a":1e+21,"b":1}"#);
//! # Ok::<(), plumbline_jcs_reference::Error>(())
//! ```

mod digest;
mod error;
mod ijson;
mod jwk;
pub mod mutants;
mod number;
mod reader;
mod value;
mod writer;

pub use error::Error;

/// Turns JSON text into its canonical bytes.
///
/// Numbers round to the nearest double, even if that is zero. Minus zero prints as `0`.
///
/// # Errors
///
/// Refuses anything but RFC 8259 text in UTF-8 without a byte order mark. Also refuses
/// duplicate names, lone surrogates, noncharacters, numbers that overflow a double, and
/// nesting deeper than 1000 levels.
pub fn canonicalize(input: &[u8]) -> Result<Vec<u8>, Error> {
    Ok(writer::write(&ijson::read(input)?).into_bytes())
}

/// Gives the SHA-256 of the canonical bytes, in lower-case hex.
///
/// # Errors
///
/// Refuses what [`canonicalize`] refuses.
pub fn content_id(input: &[u8]) -> Result<String, Error> {
    Ok(digest::sha256_hex(&canonicalize(input)?))
}

/// Gives the RFC 7638 thumbprint of an EC, RSA, oct or OKP key: SHA-256, in unpadded base64url.
///
/// # Errors
///
/// Refuses what [`canonicalize`] refuses, anything but an object, any other `kty`, and a
/// required member that is missing, is not a string or would need an escape.
pub fn thumbprint(input: &[u8]) -> Result<String, Error> {
    Ok(digest::sha256_base64url(jwk::hash_input(input)?.as_bytes()))
}

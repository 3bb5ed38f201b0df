struct Mine;

impl plumbline::Codecer for Mine {
    fn canonicalize(&self, input: &[u8]) -> plumbline::Answer<Vec<u8>> {
        // Replace this with your call: `my_crate::canonicalize(input).map_err(plumbline::reject)`.
        if input.is_ascii() {
            Ok(input.to_ascii_uppercase())
        } else {
            Err(plumbline::reject("not ASCII"))
        }
    }
}

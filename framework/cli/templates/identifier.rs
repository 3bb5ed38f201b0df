struct Mine;

impl plumbline::Identifier for Mine {
    fn identify(&self, kind: &str, input: &[u8]) -> plumbline::Answer<String> {
        // Replace this with your call: `my_crate::id(kind, input).map_err(plumbline::reject)`.
        Ok(format!("{kind}:{}", input.len()))
    }
}

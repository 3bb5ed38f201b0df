struct Mine;

impl plumbline::Caller for Mine {
    fn call(&mut self, call: &plumbline::Call) -> plumbline::Answer<plumbline::Json> {
        // Replace this with your call, on `call.operation` and `call.param("name")?`; `Json::of(&value)?` makes the result.
        Ok(call.params.clone())
    }
}

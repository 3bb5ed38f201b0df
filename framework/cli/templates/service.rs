struct Mine;

impl plumbline::Service for Mine {
    fn start(&self, _options: &plumbline::Value) -> plumbline::Answer<plumbline::Endpoint> {
        // Start your server on this listener, and hand over whatever stops it when dropped.
        let listener = std::net::TcpListener::bind("127.0.0.1:0")?;
        Ok(plumbline::Endpoint::new(
            format!("http://{}", listener.local_addr()?),
            (),
        ))
    }
}

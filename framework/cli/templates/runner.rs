struct Mine;

impl plumbline::Runner for Mine {
    fn run(&self, job: &plumbline::Job) -> plumbline::Answer<plumbline::Outcome> {
        // Replace this with your call, on `job.dir`, `job.args` and `job.input`.
        Ok(plumbline::Outcome::new(0, job.input.clone(), ""))
    }
}

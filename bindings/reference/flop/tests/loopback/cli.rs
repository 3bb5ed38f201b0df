use plumbline_flop_reference::Server;

fn run(args: &str) -> u8 {
    plumbline_flop_reference::main(&args.split(' ').map(String::from).collect::<Vec<_>>())
}

#[test]
fn bad_flags_exit_with_2() {
    for args in [
        "--colour",
        "--port",
        "--port 65536",
        "--port 0 --port 0",
        "--variant nonesuch",
    ] {
        assert_eq!(run(args), 2, "{args}");
    }
}

#[test]
fn a_port_in_use_exits_with_1() {
    let server = Server::start(0).unwrap();
    let (_, port) = server.base().rsplit_once(':').unwrap();
    assert_eq!(run(&format!("--port {port}")), 1);
}

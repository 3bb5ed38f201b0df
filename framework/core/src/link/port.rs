//! A port for a server that has yet to bind it.
//!
//! Were another program given the same port meanwhile, a case would judge that program. So the port
//! is not one that the system picks, and it is claimed against every other run on the machine.

use std::hash::{BuildHasher, RandomState};
use std::io;
use std::net::{Ipv4Addr, SocketAddrV4, UdpSocket};
use std::ops::Range;
use std::sync::LazyLock;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use socket2::{Domain, Socket, Type};

/// Above the ports that `fetch` refuses, and below those that Kubernetes, Linux, macOS and Windows
/// hand out.
const PORTS: Range<u16> = 11_000..30_000;
/// A claim is a UDP port. It has another number, since a server may want UDP on its own.
const CLAIM_OFFSET: u16 = 20_000;
/// A server may also use the ports next to its own. A prime stride still reaches every port.
const STRIDE: usize = 101;

/// No other run takes it until it is dropped.
pub(super) struct Port {
    number: u16,
    _claim: UdpSocket,
}

impl Port {
    pub fn claim() -> io::Result<Self> {
        let mut last = io::ErrorKind::AddrInUse.into();
        for _ in PORTS {
            match Self::claim_exactly(next_number()) {
                Ok(port) => return Ok(port),
                Err(cause) => last = cause,
            }
        }
        Err(last)
    }

    pub fn number(&self) -> u16 {
        self.number
    }

    fn claim_exactly(number: u16) -> io::Result<Self> {
        let claim = UdpSocket::bind((Ipv4Addr::LOCALHOST, number + CLAIM_OFFSET))?;
        // Unlike a `TcpListener`, this refuses a port in TIME_WAIT, as some servers would.
        for address in [Ipv4Addr::LOCALHOST, Ipv4Addr::UNSPECIFIED] {
            let trial = Socket::new(Domain::IPV4, Type::STREAM, None)?;
            trial.bind(&SocketAddrV4::new(address, number).into())?;
        }
        Ok(Self {
            number,
            _claim: claim,
        })
    }
}

/// Goes round from a random place, so that a late request to a stopped server reaches no other.
fn next_number() -> u16 {
    static PLACE: LazyLock<AtomicUsize> =
        LazyLock::new(|| AtomicUsize::new(RandomState::new().hash_one(()) as usize));
    let place = PLACE.fetch_add(STRIDE, Relaxed) % PORTS.len();
    PORTS.start + place as u16
}

#[cfg(test)]
mod tests {
    use std::io::Read;
    use std::net::{TcpListener, TcpStream};

    use super::*;

    fn listening() -> (TcpListener, u16) {
        let port = Port::claim().unwrap();
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, port.number())).unwrap();
        (listener, port.number())
    }

    #[test]
    fn a_claimed_port_is_given_to_nobody_else_and_is_free_for_its_server() {
        let port = Port::claim().unwrap();
        assert!(Port::claim_exactly(port.number()).is_err());
        UdpSocket::bind((Ipv4Addr::LOCALHOST, port.number())).unwrap();
        TcpListener::bind((Ipv4Addr::LOCALHOST, port.number())).unwrap();
    }

    #[test]
    fn a_port_on_which_a_program_listens_is_not_claimed() {
        let (_listener, number) = listening();
        assert!(Port::claim_exactly(number).is_err());
    }

    #[test]
    #[cfg(target_os = "linux")]
    fn a_port_whose_connections_have_just_closed_is_not_claimed() {
        let (listener, number) = listening();
        let mut client = TcpStream::connect((Ipv4Addr::LOCALHOST, number)).unwrap();
        drop(listener.accept().unwrap());
        assert_eq!(client.read(&mut [0]).unwrap(), 0);
        drop((client, listener));
        assert!(Port::claim_exactly(number).is_err());
    }
}
